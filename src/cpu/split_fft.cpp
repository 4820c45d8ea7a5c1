#include "cpu/split_fft.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "planner/line_mapping.hpp"
#include "planner/split.hpp"
#include "planner/twiddles.hpp"

namespace tilefft::cpu_backend {

template <class Real>
auto SplitFft<Real>::choose(std::int64_t length) -> Choice {
  // The turn, and the calls for one vector, beside the stages' costs.
  constexpr double turn_cost = 6;
  constexpr double call_cost = 30;
  constexpr std::int64_t longest_unsplit = 1024;
  const auto sets = available_kernels<Real>();
  Choice best{
      sets.back(), length, 1,
      length <= longest_unsplit ? VectorFft<Real>::cost_of(length, *sets.back()) : HUGE_VAL};
  const double root = std::sqrt(static_cast<double>(length));
  for (const Kernels<Real>* kernels : sets) {
    const int width = kernels->width;
    // No narrower set can do better, once the widest is well filled.
    if (length >= longest_unsplit && best.cost < HUGE_VAL && best.columns > 1) break;
    for (auto rows = std::max<std::int64_t>(width, std::llround(root / 8)); rows * rows <= length;
         ++rows) {
      if (length % rows != 0) continue;
      const std::int64_t columns = length / rows;
      const auto vectors = [&](std::int64_t count) {
        return std::ceil(static_cast<double>(count) / width);
      };
      const auto part = [&](std::int64_t points, double extra) {
        const auto bytes = static_cast<double>(points * 2 * width * sizeof(Real));
        return call_cost + static_cast<double>(points) *
                               (VectorFft<Real>::cost_of(points, *kernels) + extra + bytes / 16384);
      };
      const double cost =
          (vectors(columns) * part(rows, turn_cost) + vectors(rows) * part(columns, 0)) /
          static_cast<double>(length);
      if (cost < best.cost) best = {kernels, rows, columns, cost};
    }
  }
  return best;
}

template <class Real>
SplitFft<Real>::SplitFft(std::int64_t length) : SplitFft(choose(length)) {}

template <class Real>
SplitFft<Real>::SplitFft(const Choice& choice)
    : kernels_(choice.kernels), first_(choice.rows, *kernels_) {
  if (choice.columns == 1) return;
  second_.emplace(choice.columns, *kernels_);
  const int width = kernels_->width;
  const std::size_t bytes = 2 * sizeof(Real) * length();
  if (bytes > cached_bytes)
    groups_ = groups_for(first_.buffer_size() * sizeof(Real), 2 * width * sizeof(Real));

  // Products in double, of entries from two short tables, are as good as floats can hold.
  const RootTable table =
      sizeof(Real) == 4 && length() > 64
          ? RootTable{length(), length(), tile::detail::log2_of(static_cast<int>(choice.columns))}
          : RootTable{};
  std::vector<tile::complex<double>> roots;
  append_roots(table, roots);
  const auto root = [&](std::int64_t power) {
    if (roots.empty()) return tile::root_of_unity<Real>(power, length());
    const auto exact = root_from(table, roots.data(), power);
    return tile::complex<Real>{static_cast<Real>(exact.re), static_cast<Real>(exact.im)};
  };
  const bool whole_table = bytes <= cached_bytes / 8;
  for (std::int64_t vector = 0; vector < vectors_in(choice.columns); ++vector) {
    const std::int64_t start = start_of(vector, choice.columns);
    for (std::int64_t k = 0; k < choice.rows; ++k) {
      if (!whole_table) {
        const auto factor = root(k * start);
        factors_.insert(factors_.end(), {factor.re, factor.im});
      }
      if (!whole_table && vector > 0) continue;
      twiddles_.resize(twiddles_.size() + std::size_t{2} * width);
      for (int l = 0; l < width; ++l) {
        const auto twiddle = root(k * (start + kernels_->neighbour[l]));
        twiddles_.end()[l - 2 * width] = twiddle.re;
        twiddles_.end()[l - width] = twiddle.im;
      }
    }
  }
}

template <class Real>
std::size_t SplitFft<Real>::middle_size() const {
  return second_ ? aligned<Real>(vectors_in(first_.length()) * pitch_of(*second_)) : 0;
}

template <class Real>
std::size_t SplitFft<Real>::own_size() const {
  if (!second_) return aligned<Real>(first_.work_size());
  return aligned<Real>(groups_ * pitch_of(first_) +
                       std::max(first_.work_size(), second_->work_size()));
}

template <class Real>
template <class Visit>
void SplitFft<Real>::for_each_run(Span vectors, const Real* first, std::int64_t count,
                                  const Visit& visit) const {
  for (std::int64_t vector = vectors.first; vector < vectors.end;) {
    std::int64_t run = std::min<std::int64_t>(groups_, vectors.end - vector);
    if (run > 1 && (vector + run) * kernels_->width > count) --run;
    char* at = reinterpret_cast<char*>(const_cast<Real*>(first + 2 * start_of(vector, count)));
    visit(vector, Adjacent{at, static_cast<std::ptrdiff_t>(2 * sizeof(Real) * count),
                           static_cast<int>(run), 0});
    vector += run;
  }
}

template <class Real>
void SplitFft<Real>::transform_columns(Span vectors, const Real* in, Real sign, Real* middle,
                                       Real* own) const {
  const std::int64_t rows = first_.length();
  const std::int64_t columns = second_->length();
  const auto pitch = static_cast<std::ptrdiff_t>(pitch_of(first_));
  Real* const work = own + groups_ * pitch;
  for_each_run(vectors, in, columns, [&](std::int64_t vector, Adjacent lines) {
    lines.group_step = pitch;
    if (groups_ > 1) kernels_->gather_adjacent[1](lines, {own, rows, 2, {1, sign}});
    for (int g = 0; g < lines.groups; ++g, ++vector) {
      Real* const buffer = own + g * pitch;
      first_.transform(
          groups_ > 1 ? Place<Real>{buffer} : Place<Real>{lines.first, lines.stride, {1, sign}},
          {buffer}, work);
      const bool whole_table = factors_.empty();
      kernels_->turn({buffer, rows, middle + 2 * kernels_->width * start_of(vector, columns),
                      static_cast<std::ptrdiff_t>(pitch_of(*second_)),
                      twiddles_.data() + (whole_table ? vector * first_.buffer_size() : 0),
                      whole_table ? nullptr : factors_.data() + 2 * vector * rows});
    }
  });
}

template <class Real>
void SplitFft<Real>::transform_middle(Span vectors, Real* middle, Real* out, Weights<Real> weights,
                                      Real* own) const {
  const auto pitch = static_cast<std::ptrdiff_t>(pitch_of(*second_));
  for_each_run(vectors, out, first_.length(), [&](std::int64_t vector, Adjacent lines) {
    Real* const first = middle + vector * pitch;
    if (groups_ == 1) return second_->transform({first}, {lines.first, lines.stride, weights}, own);
    for (int g = 0; g < lines.groups; ++g)
      second_->transform({first + g * pitch}, {first + g * pitch}, own);
    lines.group_step = pitch;
    kernels_->scatter_adjacent[1](lines, {first, second_->length(), 2, weights});
  });
}

template <class Real>
void SplitFft<Real>::transform(const Real* in, Real sign, Real* out, Weights<Real> weights,
                               Real* work, int workers) const {
  constexpr std::ptrdiff_t value_bytes = 2 * sizeof(Real);
  if (!second_)
    return first_.transform({in, value_bytes, {1, sign}}, {out, value_bytes, weights}, work);
  Real* const own = work + middle_size();
  // The last two vectors overlap, so they go to one thread.
  const auto share = [&](std::int64_t count, const auto& run) {
    const std::int64_t vectors = vectors_in(count);
    if (workers == 1) return run(Span{0, vectors}, own);
    const std::int64_t grain = std::int64_t{2} * groups_;
    const std::int64_t parts = std::max<std::int64_t>(vectors / grain, 1);
    share_out(workers, parts, [&](int worker, Span span) {
      run(Span{span.first * grain, span.end == parts ? vectors : span.end * grain},
          own + worker * own_size());
    });
  };
  share(second_->length(),
        [&](Span vectors, Real* mine) { transform_columns(vectors, in, sign, work, mine); });
  share(first_.length(),
        [&](Span vectors, Real* mine) { transform_middle(vectors, work, out, weights, mine); });
}

template <class Real>
std::string SplitFft<Real>::describe() const {
  std::string text = fmt::format("radices {}", fmt::join(first_.radices(), " x "));
  if (second_)
    text += fmt::format(", then {}, {} within the line", fmt::join(second_->radices(), " x "),
                        kernels_->name);
  return text;
}

template class SplitFft<float>;
template class SplitFft<double>;

}  // namespace tilefft::cpu_backend
