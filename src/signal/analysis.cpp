// Each of these is one or two jobs, whose pads, crops, steps and filters do the work.
#include "tilefft/analysis.hpp"

#include <numbers>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/copy.hpp"
#include "api/devices.hpp"
#include "line/tables/factorize.hpp"
#include "problem/axes.hpp"
#include "problem/operands.hpp"
#include "signal/tables.hpp"
#include "tilefft/functions.hpp"

namespace tilefft {
namespace {

using Exact = std::complex<double>;

/// A signal and its result, which differ only in their length along the axis.
class Lines {
 public:
  Lines(const View& signal, const View& output, const AxisOptions& options, Stream stream)
      : axis(static_cast<int>(listed_axes(signal.shape.size(), {.axes = {options.axis}})[0])),
        job{.axes = {axis}, .workers = options.workers},
        output_(output),
        stream_(stream) {
    checked_layout(signal, "signal");
    checked_layout(output, "output");
    Dims shape = signal.shape;
    if (output.shape.size() == shape.size()) shape[axis] = output.shape[axis];
    if (shape != output.shape || shape[axis] == 0 || signal.shape[axis] == 0) {
      throw InvalidArgument(
          fmt::format("output: shape {} does not go with the signal's {}. Let them differ only on "
                      "axis {}, where "
                      "neither is empty.",
                      to_string(output.shape), to_string(signal.shape), axis));
    }
    n = signal.shape[axis];
    m = shape[axis];
  }

  /// In the job's precision. It lives as long as this does.
  template <class Make>
  View table(const std::string& name, bool is_real, const Make& make) {
    const DType real = real_type_of(working_type(output_.dtype));
    tables_.push_back(cached_table(fmt::format("{} {} {}", name, n, m),
                                   is_real ? real : complex_type_of(real), output_.device, stream_,
                                   make));
    return tables_.back()->along(axis, output_.shape.size());
  }

  int axis;
  std::int64_t n = 0;
  std::int64_t m = 0;
  Options job;

 private:
  const View& output_;
  Stream stream_;
  std::vector<std::shared_ptr<const DeviceTable>> tables_;
};

template <class Value>
std::vector<Exact> values_of(std::int64_t count, const Value& value) {
  std::vector<Exact> values(count);
  for (std::int64_t k = 0; k < count; ++k) values[k] = value(k);
  return values;
}

/// Bluestein's way: nk = (n^2 + k^2 - (k - n)^2) / 2 makes the sum a convolution with a chirp. The
/// arguments are logarithms, whose phases would lose digits in double.
void chirp_z(const View& signal, const View& output, std::complex<long double> log_w,
             std::complex<long double> log_a, Lines lines, Stream stream) {
  const std::int64_t n = lines.n;
  const std::int64_t m = lines.m;
  const std::int64_t size = next_smooth(n + m - 1, 7);
  const auto power = [&](std::int64_t k, long double sign, long double of_a) {
    return Exact(std::exp(sign * k * k / 2 * log_w - of_a * k * log_a));
  };
  const std::string name = fmt::format("chirp {:a} {:a} {:a} {:a}", log_w.real(), log_w.imag(),
                                       log_a.real(), log_a.imag());
  Options& job = lines.job;
  job.size = {size};
  job.crop = {{n - 1, n + m - 1}};
  job.load = {steps::multiply(lines.table(name + " load", false, [&] {
    return values_of(n, [&](auto k) { return power(k, 1, 1); });
  }))};
  job.store = {steps::multiply(lines.table(name + " store", false, [&] {
    return values_of(m, [&](auto k) { return power(k, 1, 0); });
  }))};
  job.filter = lines.table(name, false, [&] {
    auto chirp =
        values_of(size, [&](auto k) { return k < n + m - 1 ? power(k - (n - 1), -1, 0) : 0; });
    const View view(chirp.data(), Dims{size});
    fft(view, view);
    return chirp;
  });
  fft(signal, output, job, stream);
}

constexpr std::complex<long double> whole_turn{0, 2 * std::numbers::pi_v<long double>};

}  // namespace

void hilbert(const View& signal, const View& output, const AxisOptions& options, Stream stream) {
  if (is_complex(signal.dtype))
    throw InvalidArgument(fmt::format("signal: it is {}, and must be real. Pass its real part.",
                                      name_of(signal.dtype)));
  Lines lines(signal, output, options, stream);
  const std::int64_t m = lines.m;
  lines.job.size = {m};
  lines.job.filter = lines.table("hilbert", false, [&] {
    return values_of(m, [&](std::int64_t k) { return 2 * k % m == 0 ? 1 : (2 * k < m ? 2 : 0); });
  });
  fft(signal, output, lines.job, stream);
}

void resample(const View& signal, const View& output, const AxisOptions& options,
              const std::optional<WindowFunction>& window, Stream stream) {
  Lines lines(signal, output, options, stream);
  const std::int64_t n = lines.n;
  const std::int64_t m = lines.m;
  const bool is_real = !is_complex(signal.dtype);
  // The bins from `first` to `last` are kept. An even count has one bin for both ends.
  const std::int64_t last = std::min(n, m) / 2;
  const std::int64_t first = is_real ? 0 : -last;
  const bool splits = std::min(n, m) % 2 == 0 && n != m;
  const bool repeats = !is_real && last - first == n;
  const std::int64_t count = last - first + (repeats ? 0 : 1);
  const auto weights = [&] {
    const std::vector<double> taper = get_window(window.value_or(WindowFunction{"boxcar"}), n);
    const auto at = [&](std::int64_t k) { return taper[(k + n + (n + 1) / 2) % n]; };
    return values_of(count, [&](std::int64_t i) {
      const std::int64_t k = first + i;
      const double ends = !splits || std::abs(k) != last ? 1 : (m > n ? 0.5 : (is_real ? 2 : 1));
      return (is_real ? (at(k) + at(-k)) / 2 : at(k)) * ends * static_cast<double>(m) /
             static_cast<double>(n);
    });
  };
  const std::string name =
      window ? fmt::format("{:?} {} {}", window->name, window->parameters, window->values) : "";
  Options there = lines.job;
  there.crop = {{first, first + count}};
  there.store = {
      steps::multiply(lines.table(fmt::format("resample {} {}", is_real, name), true, weights))};
  Dims shape = signal.shape;
  shape[lines.axis] = last - first + 1;
  const Temporary spectrum(complex_type_of(working_type(output.dtype)), shape, signal.device,
                           stream);
  (is_real ? rfft : fft)(signal, slice(spectrum.view, lines.axis, 0, count), there, stream);
  if (splits && !is_real) {
    // The two ends part from one bin, or meet in one. A transform of one point is a copy.
    const View low = slice(spectrum.view, lines.axis, 0, 1);
    const View high = slice(spectrum.view, lines.axis, last - first, 1);
    if (m < n) lines.job.store = {steps::add_to_output()};
    fft(m < n ? high : low, m < n ? low : high, lines.job, stream);
  }
  const Options back{
      .axes = {lines.axis}, .size = {m}, .offset = {first}, .workers = options.workers};
  (is_real ? irfft : ifft)(spectrum.view, output, back, stream);
}

void czt(const View& signal, const View& output, std::optional<Exact> w, Exact a,
         const AxisOptions& options, Stream stream) {
  if (a == 0.0 || w == 0.0)
    throw InvalidArgument(
        fmt::format("{}: it is 0, which has no spiral. Use another.", a == 0.0 ? "a" : "w"));
  const Lines lines(signal, output, options, stream);
  const auto log_w =
      w ? std::log(std::complex<long double>(*w)) : -whole_turn / static_cast<long double>(lines.m);
  chirp_z(signal, output, log_w, std::log(std::complex<long double>(a)), lines, stream);
}

void zoom_fft(const View& signal, const View& output, double first, double step,
              const AxisOptions& options, Stream stream) {
  chirp_z(signal, output, -whole_turn * static_cast<long double>(step),
          whole_turn * static_cast<long double>(first), {signal, output, options, stream}, stream);
}

SpectrumInfo periodogram(const View& signal, const View& output, const WelchOptions& options,
                         Stream stream) {
  const auto axis = static_cast<int>(listed_axes(signal.shape.size(), {.axes = {options.axis}})[0]);
  WelchOptions whole = options;
  whole.nperseg = std::min(signal.shape[axis], options.nfft.value_or(size_limit));
  whole.noverlap = 0;
  return welch(slice(signal, axis, 0, std::max<std::int64_t>(*whole.nperseg, 0)), output, whole,
               stream);
}

SpectrumInfo coherence(const View& x, const View& y, const View& output,
                       const WelchOptions& options, Stream stream) {
  SpectrumInfo info = welch_info(x, options);
  if (x.shape != y.shape || x.dtype != y.dtype || output.shape != info.shape ||
      output.dtype != info.dtype) {
    throw InvalidArgument(fmt::format(
        "y and output: they are {} {} and {} {}. Make them {} {}, like x, and {} {}.",
        name_of(y.dtype), to_string(y.shape), name_of(output.dtype), to_string(output.shape),
        name_of(x.dtype), to_string(x.shape), name_of(info.dtype), to_string(info.shape)));
  }
  const Layout layout = checked_layout(output, "output");
  check_view(layout, output, "output", x.device);
  check_writable(output);
  check_output_is_distinct(layout);
  if (layout.elements == 0) return info;
  const Backend& backend = backend_of(x.device);
  backend.check_reachable(output.data, layout, "output", stream);
  const Temporary xx(info.dtype, info.shape, x.device, stream);
  const Temporary yy(info.dtype, info.shape, x.device, stream);
  const Temporary xy(complex_type_of(info.dtype), info.shape, x.device, stream);
  welch(x, xx.view, options, stream);
  welch(y, yy.view, options, stream);
  csd(x, y, xy.view, options, stream);
  backend.run_routine(
      Coherence{routine_lines(xy.view, output, {}, 1, &xx.view),
                static_cast<const char*>(xx.view.data), static_cast<const char*>(yy.view.data)},
      scalar_of(info.dtype), 1, stream);
  return info;
}

}  // namespace tilefft
