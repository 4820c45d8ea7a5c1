// The routines of line/routines.hpp. Those that meet every value of a job have loops of their own,
// which keep several sums going at once.
#include <cmath>
#include <span>
#include <vector>

#include "cpu/backend.hpp"
#include "support/interrupt.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {
namespace {

template <class Real, class Any>
void run_lines(const Any& routine, Span lines) {
  for (long_index line = lines.first; line < lines.end; ++line) {
    const RoutinePlace place = routine.lines.offsets_of(line);
    for (long_index i = 0; i < routine.width; ++i) routine.template run<Real>(place, i);
    count_work(routine.width);
  }
}

template <class Real>
void add_values(Real* __restrict sums, const Real* __restrict values, long_index count) {
  for (long_index i = 0; i < count; ++i) sums[i] += values[i];
}

/// Adds to `sums` what each frame has at the positions from `first` on. `frame(t)` is its values.
template <class Real, class Frame>
void add_frames(const OverlapAdd& routine, std::vector<Real>& sums, long_index first,
                long_index count, int parts, const Frame& frame) {
  sums.assign(count * parts, 0);
  for (long_index t = routine.first_frame_of(first); t < routine.end_frame_of(first + count); ++t) {
    const long_index start = t * routine.hop;
    const long_index from = std::max(start, first);
    const long_index end = std::min(start + routine.segment, first + count);
    add_values(sums.data() + (from - first) * parts, frame(t) + (from - start) * parts,
               (end - from) * parts);
  }
}

template <class Real>
void run_lines(const OverlapAdd& routine, Span lines) {
  constexpr long_index piece = 4096;
  const Overlapping& numbers = routine.numbers;
  const int parts = routine.parts;
  std::vector<Real> squares(numbers.normalizes ? routine.segment : 0);
  for (std::size_t i = 0; i < squares.size(); ++i) {
    const Real weight = *reinterpret_cast<const Real*>(routine.window + static_cast<long_index>(i) *
                                                                            numbers.window_stride);
    squares[i] = weight * weight;
  }
  std::vector<Real> gains;
  std::vector<Real> sums;
  for (long_index done = 0; done < routine.width; done += piece) {
    const long_index first = routine.first_position + done;
    const long_index count = std::min(piece, routine.width - done);
    gains.assign(count, 0);
    if (numbers.normalizes)
      add_frames(routine, gains, first, count, 1, [&](long_index) { return squares.data(); });
    for (Real& gain : gains) gain = 1 / (gain + (gain == 0 ? 1 : 0));
    const bool is_one_run = parts == 1 && numbers.stride == sizeof(Real) &&
                            first >= numbers.before &&
                            first + count <= numbers.before + numbers.length;
    for (long_index line = lines.first; line < lines.end; ++line) {
      const RoutinePlace place = routine.lines.offsets_of(line);
      add_frames(routine, sums, first, count, parts,
                 [&](long_index t) { return routine.frame<Real>(place, t); });
      if (is_one_run) {
        auto* results = reinterpret_cast<Real*>(routine.address<Real>(place, first));
        for (long_index i = 0; i < count; ++i) results[i] = sums[i] * gains[i];
        continue;
      }
      for (long_index i = 0; i < count; ++i) {
        auto* result = reinterpret_cast<Real*>(routine.address<Real>(place, first + i));
        for (int part = 0; part < parts && result != nullptr; ++part)
          result[part] = sums[i * parts + part] * gains[i];
      }
    }
  }
}

template <class Real>
void run_lines(const SumBands& routine, Span lines) {
  constexpr int together = 8;
  const Banding& numbers = routine.numbers;
  for (long_index line = lines.first; line < lines.end; line += together) {
    std::array<RoutinePlace, together> places;
    std::array<const Real*, together> bins{};
    for (int i = 0; i < together; ++i) {
      places[i] = routine.lines.offsets_of(std::min<long_index>(line + i, lines.end - 1));
      bins[i] = routine.from<Real>(places[i]);
    }
    for (long_index band = 0; band < numbers.bands; ++band) {
      std::array<Real, together> sums{};
      for (int k = routine.ranges[band].first; k < routine.ranges[band].end; ++k) {
        const Real weight = numbers.weight<Real>(routine.weights, band, k);
#pragma GCC unroll 8
        for (int i = 0; i < together; ++i) sums[i] += weight * bins[i][k];
      }
      for (int i = 0; i < together; ++i)
        *routine.to<Real>(places[i], band * numbers.stride) = numbers.finished(sums[i]);
    }
  }
}

template <class Real>
Real median_of(std::span<Real> values) {
  if (std::ranges::any_of(values, [](Real value) { return std::isnan(value); })) return NAN;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle
                                : *middle / 2 + *std::max_element(values.begin(), middle) / 2;
}

/// Neighbouring lines share cache lines, so they are gathered together.
template <class Real>
void run_lines(const Median& routine, Span lines) {
  constexpr long_index together = 16;
  const long_index pitch = routine.count | 1;
  std::vector<Real> values(std::min<long_index>(together, lines.end - lines.first) * pitch);
  for (long_index line = lines.first; line < lines.end; line += together) {
    const long_index count = std::min<long_index>(together, lines.end - line);
    std::array<RoutinePlace, together> places;
    for (long_index i = 0; i < count; ++i) places[i] = routine.lines.offsets_of(line + i);
    for (long_index k = 0; k < routine.count; ++k) {
      for (long_index i = 0; i < count; ++i)
        values[i * pitch + k] = *routine.from<Real>(places[i], k * routine.stride);
    }
    for (long_index i = 0; i < count; ++i) {
      const Real median = median_of(std::span(values).subspan(i * pitch, routine.count));
      *routine.to<Real>(places[i]) = static_cast<Real>(median * routine.gain);
    }
    count_work(count * routine.count);
  }
}

}  // namespace

void run_routine(const Routine& routine, Scalar compute, int workers) {
  std::visit(
      [&](const auto& own) {
        share_items(usable_workers(workers), {0, own.lines.count}, 16, [&](int, Span lines) {
          with_real(compute, [&]<class Real>() { run_lines<Real>(own, lines); });
        });
      },
      routine);
}

}  // namespace tilefft::cpu_backend
