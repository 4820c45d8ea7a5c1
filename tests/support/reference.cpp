#include "support/reference.hpp"

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <utility>

namespace tilefft::testing {
namespace {

using Index = std::int64_t;

Index size_of(const Values& values) { return static_cast<Index>(values.size()); }

Values roots_of(Index n, Direction direction) {
  const long double turn =
      (direction == Direction::forward ? -2 : 2) * std::numbers::pi_v<long double>;
  Values roots;
  for (Index k = 0; k < n; ++k) roots.push_back(std::polar(1.0L, turn * k / n));
  return roots;
}

Exact times(Exact a, Exact b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Splits `line` into `parts` interleaved ones. With as many parts as points it is the plain sum.
Values split_dft(const Values& line, const Values& roots, Index parts) {
  const Index n = size_of(line);
  if (n == 1) return line;
  const Index length = n / parts;
  const Index spacing = size_of(roots) / n;
  Index prime = 2;
  while (length % prime != 0 && length > 1) ++prime;
  Values result(n);
  for (Index part = 0; part < parts; ++part) {
    Values spectrum;
    for (Index j = part; j < n; j += parts) spectrum.push_back(line[j]);
    spectrum = split_dft(spectrum, roots, prime);
    for (Index k = 0, power = 0; k < n; ++k, power += power + part < n ? part : part - n) {
      result[k] += times(spectrum[length == 1 ? 0 : k % length], roots[power * spacing]);
    }
  }
  return result;
}

Values fast_dft(const Values& line, const Values& roots) {
  Index prime = 2;
  while (line.size() > 1 && size_of(line) % prime != 0) ++prime;
  return split_dft(line, roots, prime);
}

struct Array {
  Dims shape;
  Values values;

  /// Replaces each line along `axis` by one of `length` values.
  void map_lines(Index axis, Index length, const std::function<Values(const Values&)>& change) {
    const auto product = [](auto from, auto to) {
      return std::accumulate(from, to, Index{1}, std::multiplies{});
    };
    const Index outer = product(shape.begin(), shape.begin() + axis);
    const Index inner = product(shape.begin() + axis + 1, shape.end());
    Values result(outer * length * inner);
    for (Index line = 0; line < outer * inner; ++line) {
      const auto at = [&](Index j, Index n) {
        return (line / inner * n + j) * inner + line % inner;
      };
      Values before;
      for (Index j = 0; j < shape[axis]; ++j) before.push_back(values[at(j, shape[axis])]);
      const Values after = change(before);
      for (Index j = 0; j < length; ++j) result[at(j, length)] = after[j];
    }
    shape[axis] = length;
    values = result;
  }
};

Index modulo(Index a, Index n) { return (a % n + n) % n; }

/// How far a window in FFT order is rotated from ascending order.
Index rotation(const Options& options, Index start, Index count, Index length) {
  const Index before_zero = length - modulo(start, length);
  return options.fft_order && std::min(count, length) > before_zero ? before_zero : 0;
}

Values padded(const Values& stored, const Options& options, Index offset, Index length,
              bool halved) {
  const Index count = size_of(stored);
  Values line(length);
  if (!halved) {
    const Index shift = rotation(options, offset, count, length);
    for (Index j = 0; j < std::min(count, length); ++j) {
      line[modulo(offset + j, length)] = stored[modulo(j - shift, count)];
    }
    return line;
  }
  for (Index k = offset; k < offset + count && 2 * k <= length; ++k) {
    const Exact bin = stored[k - offset];
    line[k] = k == 0 || 2 * k == length ? bin.real() : bin;
    line[(length - k) % length] = std::conj(line[k]);
  }
  return line;
}

Values sliced(const Values& line, const Options& options, Crop crop) {
  const Index count = crop.stop - crop.start;
  const Index shift = rotation(options, crop.start, count, size_of(line));
  Values kept(count);
  for (Index j = 0; j < count; ++j) {
    kept[modulo(j - shift, count)] = line[modulo(crop.start + j, size_of(line))];
  }
  return kept;
}

/// NumPy's fftshift is a roll by N / 2, and ifftshift the roll back.
Values shifted(Values line, const std::vector<Step>& chain) {
  const Index half = size_of(line) / 2;
  for (const Step& step : chain) {
    if (step.type == Step::Type::fftshift) std::rotate(line.begin(), line.end() - half, line.end());
    if (step.type == Step::Type::ifftshift)
      std::rotate(line.begin(), line.begin() + half, line.end());
  }
  return line;
}

Exact broadcast_at(const Values& values, const Dims& shape, const Dims& index) {
  Index element = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    element = element * shape[axis] + index[index.size() - shape.size() + axis] % shape[axis];
  }
  return values[element];
}

/// Subtracts the least-squares fit to the elements that `is_kept` marks.
Values detrended(Values line, const Values& is_kept, Detrend trend) {
  Exact count = 0, centre = 0, level = 0, spread = 0, slope = 0;
  for (Index j = 0; j < size_of(line); ++j) {
    count += is_kept[j];
    centre += is_kept[j] * Exact(j);
    level += is_kept[j] * line[j];
  }
  const auto distance = [&](Index j) { return Exact(j) - centre / count; };
  for (Index j = 0; j < size_of(line); ++j) {
    spread += is_kept[j] * distance(j) * distance(j);
    slope += is_kept[j] * distance(j) * line[j];
  }
  slope = trend == Detrend::linear && count.real() > 1 ? slope / spread : 0;
  for (Index j = 0; j < size_of(line); ++j) line[j] = line[j] - level / count - slope * distance(j);
  return line;
}

void detrend(Array& array, const Options& options) {
  const Index axis = options.axes[0];
  const Index count = array.shape[axis];
  const Index length = options.size.empty() ? count : options.size[0];
  const Index shift =
      rotation(options, options.offset.empty() ? 0 : options.offset[0], count, length);
  Values is_kept(count);
  for (Index j = 0; j < std::min(count, length); ++j) is_kept[modulo(j - shift, count)] = 1;
  array.map_lines(axis, count, [&](const Values& line) {
    return detrended(line, is_kept, options.load[0].trend);
  });
}

void run_steps(Array& array, const std::vector<Step>& chain, const std::vector<Values>& factors,
               const Values& earlier_output) {
  for (std::size_t i = 0; i < chain.size(); ++i) {
    const Step& step = chain[i];
    for (Index element = 0; element < size_of(array.values); ++element) {
      Exact& value = array.values[element];
      const Dims index = index_of(element, array.shape);
      using Type = Step::Type;
      if (step.type == Type::scale) value *= Exact(step.factor);
      if (step.type == Type::conjugate) value = std::conj(value);
      if (step.type == Type::multiply) value *= broadcast_at(factors[i], step.array.shape, index);
      if (step.type == Type::magnitude) value = std::abs(value);
      if (step.type == Type::squared_magnitude) value = std::norm(value);
      if (step.type == Type::real_part) value = value.real();
      if (step.type == Type::angle) value = std::arg(value);
      if (step.type == Type::sign && value != Exact{}) value /= std::abs(value);
      if (step.type == Type::add_to_output) value += earlier_output[element];
      if (step.type == Type::callback) {
        value = step.callback->cpu(std::complex<double>(value), {index.begin(), index.end()},
                                   step.callback->user);
      }
    }
  }
}

/// Multiplies by the filter and goes back, as NumPy's ifftn or irfftn would, but unscaled.
void filter_and_invert(Array& array, const Options& options, const View& layout,
                       const Values& filter) {
  const bool real = options.kind == Kind::r2c;
  const Dims lengths = array.shape;
  const Index last = options.axes.back();
  if (real) array.map_lines(last, lengths[last] / 2 + 1, [](const Values& line) { return line; });
  for (Index element = 0; element < size_of(array.values); ++element) {
    array.values[element] *= broadcast_at(filter, layout.shape, index_of(element, array.shape));
  }
  for (const Index axis : options.axes) {
    array.map_lines(axis, lengths[axis], [&](const Values& line) {
      return dft(real && axis == last ? padded(line, {}, 0, lengths[axis], true) : line,
                 Direction::inverse);
    });
  }
}

/// The sums that define scipy.fft's DCT and DST, unscaled.
Values trig_sums(Values x, const Options& options) {
  const bool sine = options.kind == Kind::dst;
  const bool swaps =
      options.direction == Direction::inverse && (options.type == 2 || options.type == 3);
  const int type = swaps ? 5 - options.type : options.type;
  const Index n = size_of(x);
  const long double edge =
      options.orthogonalize.value_or(options.norm == Norm::ortho) ? std::sqrt(2.0L) : 1;
  const auto is_edge = [&](Index j) {
    return type == 1 ? !sine && (j == 0 || j == n - 1) : j == (sine ? n - 1 : 0);
  };
  // Each side counts in halves, from 0, a half or 1.
  const auto halves = [&](Index j, bool shifted) { return 2 * j + (shifted ? 1 : (sine ? 2 : 0)); };
  const Values roots = roots_of(8 * (type != 1 ? n : (sine ? n + 1 : n - 1)), Direction::inverse);
  for (Index j = 0; j < n; ++j) x[j] *= type % 2 == 1 && is_edge(j) ? edge : 2;
  Values y(n);
  for (Index k = 0; k < n; ++k) {
    for (Index j = 0; j < n; ++j) {
      const Exact& root = roots[halves(j, type % 2 == 0) * halves(k, type > 2) % size_of(roots)];
      y[k] += x[j] * (sine ? root.imag() : root.real());
    }
    if (type <= 2 && is_edge(k)) y[k] /= edge;
  }
  return y;
}

long double largest_of(const Values& values) {
  long double largest = 0;
  for (const Exact& value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

long double norm_of(const Values& values) {
  long double squares = 0;
  for (const Exact& value : values) squares += std::norm(value);
  return std::sqrt(squares);
}

/// The cropped result before any store step. It fills in all but the values of `expected`.
Array transformed(const Job& job, const Values& input, const OtherValues& others,
                  Expected& expected) {
  const Options& options = job.options;
  Array array{job.input.shape, input};
  // Under a large offset, even long double leaves a trend behind the first time.
  for (int i = 0; i < 2 && !options.load.empty() && options.load[0].trend != Detrend::none; ++i)
    detrend(array, options);
  run_steps(array, options.load, others.load, {});
  const bool is_trig = options.kind >= Kind::dct;
  long double points = 1;
  for (int i = 0; i < options.axes.size(); ++i) {
    const Index axis = options.axes[i];
    const bool halved = i + 1 == options.axes.size() && options.kind == Kind::c2r;
    const Index length =
        !options.size.empty() ? options.size[i] : (halved ? job.output : job.input).shape[axis];
    const Index offset = options.offset.empty() ? 0 : options.offset[i];
    const Values roots = roots_of(length, *options.direction);
    array.map_lines(axis, length, [&](const Values& line) {
      const Values whole = padded(line, options, offset, length, halved);
      if (is_trig) return trig_sums(shifted(whole, options.load), options);
      return fast_dft(halved ? whole : shifted(whole, options.load), roots);
    });
    points *=
        !is_trig ? length
                 : 2 * (options.type != 1 ? length : length + (options.kind == Kind::dst ? 1 : -1));
  }

  if (options.filter) filter_and_invert(array, options, *options.filter, others.filter);
  const bool real = is_trig || options.kind == (options.filter ? Kind::r2c : Kind::c2r);

  const Norm scaled_by = options.direction == Direction::forward ? Norm::forward : Norm::backward;
  const long double divisor = options.filter || options.norm == scaled_by
                                  ? points
                                  : (options.norm == Norm::ortho ? std::sqrt(points) : 1);
  for (Exact& value : array.values) value = (real ? value.real() : value) / divisor;
  expected.largest = std::max(expected.largest, largest_of(array.values));
  expected.norm = std::max(expected.norm, norm_of(array.values));
  expected.whole_size = array.values.size();
  const bool is_float = job.output.dtype != DType::float64 && job.output.dtype != DType::complex128;
  expected.bound = (is_float ? 1.2e-7L : 2.2e-16L) * std::max(2.0L, std::log2(points));

  for (int i = 0; i < options.axes.size(); ++i) {
    const Index axis = options.axes[i];
    const bool halved = i + 1 == options.axes.size() && options.kind == Kind::r2c && !real;
    const Crop crop = options.crop.empty() ? Crop{0, job.output.shape[axis]} : options.crop[i];
    array.map_lines(axis, crop.stop - crop.start, [&](const Values& line) {
      return sliced(halved ? line : shifted(line, options.store), options, crop);
    });
  }
  return array;
}

}  // namespace

Dims index_of(Index element, Dims shape) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    shape[axis] = std::exchange(element, element / shape[axis]) % shape[axis];
  }
  return shape;
}

Values naive_dft(const Values& line, Direction direction) {
  return split_dft(line, roots_of(size_of(line), direction), size_of(line));
}

Values dft(const Values& line, Direction direction) {
  return fast_dft(line, roots_of(size_of(line), direction));
}

Expected reference(const Job& job, const Values& input, const OtherValues& others) {
  const Options& options = job.options;
  Expected expected;
  Array array = transformed(job, input, others, expected);
  if (job.second) {
    const Array second = transformed(job, others.second, others, expected);
    for (Index i = 0; i < size_of(array.values); ++i)
      array.values[i] = std::conj(array.values[i]) * second.values[i];
  }
  std::vector<Step> store = options.store;
  const bool adds_to_sum = !options.reduce.empty() && std::erase(store, steps::add_to_output()) > 0;
  expected.stored_norm = expected.norm;
  for (std::size_t i = 0; i < store.size(); ++i) {
    using Type = Step::Type;
    const Values factors = i < others.store.size() ? others.store[i] : Values{};
    if (store[i].type == Type::scale) expected.stored_norm *= std::abs(store[i].factor);
    if (store[i].type == Type::multiply) expected.stored_norm *= largest_of(factors);
    if (store[i].type == Type::squared_magnitude) {
      expected.stored_norm *= 2 * largest_of(array.values) + expected.bound * expected.stored_norm;
    }
    run_steps(array, {store[i]}, {factors}, others.earlier_output);
    expected.stored_norm = std::max(expected.stored_norm, norm_of(array.values));
  }
  for (const Index axis : options.reduce) {
    array.map_lines(axis, 1, [&](const Values& line) {
      const Exact sum = std::accumulate(line.begin(), line.end(), Exact{});
      return Values{sum / Exact(options.reduction == Reduction::mean ? line.size() : 1)};
    });
  }
  if (adds_to_sum) run_steps(array, {steps::add_to_output()}, {}, others.earlier_output);
  expected.values = array.values;
  return expected;
}

double relative_error(const Values& actual, const Values& expected) {
  long double error = 0;
  long double norm = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    error += std::norm(actual[i] - expected[i]);
    norm += std::norm(expected[i]);
  }
  return static_cast<double>(std::sqrt(error / norm));
}

}  // namespace tilefft::testing
