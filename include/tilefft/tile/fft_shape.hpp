// How a block shares out the Stockham FFT of a tile of (lines, length) values.
//
// Before a stage of radix R, a line is a set of finished transforms of length S, the product of
// the earlier radices. With G = length / (R S), butterfly (g, s) reads the indices (r, g, s) of an
// R x G x S array and writes (g, r, s) of a G x R x S one. Each side is a tile distribution, so a
// stage is arithmetic in registers, and everything between stages is a `redistribute`.
#pragma once

#include "tilefft/tile/roots.hpp"
#include "tilefft/tile/shared_layout.hpp"

namespace tilefft::tile {

/// What neighbouring threads hold. Match it to whichever is nearer in memory.
enum class thread_order {
  along_lines,  ///< neighbouring elements of one line
  across_lines  ///< the same element of neighbouring lines
};

struct fft_stage {
  int radix = 1;
  int butterflies = 1;  ///< per thread; divides length / radix
  thread_order order = thread_order::along_lines;
  shared_layout exchange{};  ///< where the results wait for the next stage
};

inline constexpr int max_stages = 8;

struct fft_shape {
  int lines = 1;
  list<fft_stage, max_stages> stages{};

  /// S: the product of the radices before `stage`.
  TILEFFT_INLINE constexpr int done_before(int stage) const {
    int done = 1;
    for (int i = 0; i < stage; ++i) done *= stages[i].radix;
    return done;
  }

  TILEFFT_INLINE constexpr int length() const { return done_before(stages.size); }

  TILEFFT_INLINE constexpr int threads_per_line(int stage) const {
    return length() / (stages[stage].radix * stages[stage].butterflies);
  }

  /// The threads of the widest stage. Narrower ones leave some spare.
  TILEFFT_INLINE constexpr int thread_count() const {
    int most = 0;
    for (int i = 0; i < stages.size; ++i) {
      if (threads_per_line(i) > most) most = threads_per_line(i);
    }
    return most * lines;
  }
};

/// Whether it has lines and stages, and each stage's butterflies divide evenly among threads.
TILEFFT_INLINE constexpr bool is_valid(const fft_shape& shape) {
  for (const fft_stage& stage : shape.stages) {
    if (stage.radix < 1 || stage.butterflies < 1) return false;
    if (shape.length() / stage.radix % stage.butterflies != 0) return false;
  }
  return shape.lines > 0 && shape.stages.size > 0;
}

enum class stage_side { input, output };

/// Register `butterfly * radix + r` holds point r of one of the thread's butterflies.
TILEFFT_INLINE constexpr encoding stage_encoding(const fft_shape& shape, int stage,
                                                 stage_side side) {
  const fft_stage& step = shape.stages[stage];
  const int done = shape.done_before(stage);
  const int groups = shape.length() / (step.radix * done);
  // Butterflies that differ only in g have the same twiddles, so a thread takes those first.
  const int own_g = detail::gcd(step.butterflies, groups);
  const int own_s = step.butterflies / own_g;

  const bool input = side == stage_side::input;
  const int r = input ? 0 : 2;
  const int g = input ? 1 : 0;
  factor_list factors{1, 1, 1, own_s, done / own_s};
  factors[r] = step.radix;
  factors[g] = own_g;
  factors[g + 1] = groups / own_g;

  const bool along = step.order == thread_order::along_lines;
  encoding code;
  code.h_lengths.push_back({shape.lines});
  code.h_lengths.push_back(factors);
  code.p_majors.push_back({along ? 1 : 2, 2, along ? 2 : 1});
  code.p_minors.push_back({along ? 0 : g + 1, along ? g + 1 : 4, along ? 4 : 0});
  code.y_majors = {2, 2, 2};
  code.y_minors = {g, 3, r};
  return code;
}

/// The elements of shared memory that the exchanges need.
TILEFFT_INLINE constexpr int shared_size(const fft_shape& shape) {
  int most = 0;
  for (int i = 0; i + 1 < shape.stages.size; ++i) {
    const int size = span_of(shape.stages[i].exchange, stage_encoding(shape, i, stage_side::input));
    if (size > most) most = size;
  }
  return most;
}

/// Point r of a butterfly needs the twiddle w^r. Given w^r for r below this base and for its
/// multiples, the others are one product each: 6 loads for radix 15, not 14.
TILEFFT_INLINE constexpr int twiddle_base(int radix) {
  int base = 4;
  while (base * base < radix) ++base;
  return radix < base ? radix : base;
}

/// The stored power that follows `power`. A radix that is a power of two needs only the squares.
TILEFFT_INLINE constexpr int next_twiddle_power(int radix, int power) {
  if (detail::is_power_of_two(radix)) return 2 * power;
  return power + (power < twiddle_base(radix) ? 1 : twiddle_base(radix));
}

/// Where a stage's twiddles start: one row of S entries for each stored power, rising.
TILEFFT_INLINE constexpr int twiddle_offset(const fft_shape& shape, int stage) {
  int offset = 0;
  for (int i = 1; i < stage; ++i) {
    const int radix = shape.stages[i].radix;
    for (int power = 1; power < radix; power = next_twiddle_power(radix, power))
      offset += shape.done_before(i);
  }
  return offset;
}

TILEFFT_INLINE constexpr int twiddle_count(const fft_shape& shape) {
  return twiddle_offset(shape, shape.stages.size);
}

template <class Real>
TILEFFT_INLINE constexpr void fill_twiddles(const fft_shape& shape, complex<Real>* table) {
  for (int i = 1; i < shape.stages.size; ++i) {
    const int radix = shape.stages[i].radix;
    const long_index done = shape.done_before(i);
    for (int power = 1; power < radix; power = next_twiddle_power(radix, power)) {
      for (int s = 0; s < done; ++s)
        *table++ = root_of_unity<Real>(long_index{power} * s, done * radix);
    }
  }
}

namespace detail {

/// The largest factor of `rest` up to `values`, or else its least prime factor.
TILEFFT_INLINE constexpr int next_radix(int rest, int values) {
  int radix = values < rest ? values : rest;
  while (rest % radix != 0) --radix;
  while (rest > 1 && (radix == 1 || rest % radix != 0)) ++radix;
  return radix;
}

TILEFFT_INLINE constexpr int stage_count(int length, int values) {
  int count = 0;
  for (; length > 1; length /= next_radix(length, values)) ++count;
  return count;
}

/// Lays each exchange out in the order of its threads, with an odd pitch between the butterflies of
/// the first stage.
TILEFFT_INLINE constexpr fft_shape with_exchanges(fft_shape shape) {
  const int length = shape.length();
  for (int i = 0; i + 1 < shape.stages.size; ++i) {
    const int radix = shape.stages[i].radix;
    const bool along = shape.stages[i].order == thread_order::along_lines;
    // Set member by member: nvcc 13.0 crashes on a conditional between two braced layouts.
    shared_layout& exchange = shape.stages[i].exchange;
    exchange.period = i == 0 && radix % 2 == 0 ? radix : 0;
    exchange.skew = along ? 1 : shape.lines;
    exchange.strides[0] = along ? length + (exchange.period == 0 ? 0 : length / radix) : 1;
    exchange.strides[1] = exchange.skew;
  }
  return shape;
}

}  // namespace detail

/// A sound shape for any length: the largest radices up to `values`, and about that many values
/// per thread. A prime factor above
/// `values` is a butterfly of its own, at a cost that grows with its square.
TILEFFT_INLINE constexpr fft_shape make_fft_shape(int length, int lines = 1, int values = 16,
                                                  thread_order order = thread_order::along_lines) {
  fft_shape shape;
  shape.lines = lines;
  int rest = length;
  do {
    const int radix = detail::next_radix(rest, values);
    int butterflies = radix < values ? values / radix : 1;
    while (length / radix % butterflies != 0) --butterflies;
    shape.stages.push_back({radix, butterflies, order});
    rest /= radix;
  } while (rest > 1);
  return detail::with_exchanges(shape);
}

/// The same stages from last to first, all in the order of the last. Its input distribution holds
/// what the output distribution of `shape` does, thread for thread.
TILEFFT_INLINE constexpr fft_shape reversed(const fft_shape& shape) {
  fft_shape result;
  result.lines = shape.lines;
  const thread_order order = shape.stages[shape.stages.size - 1].order;
  for (int i = shape.stages.size - 1; i >= 0; --i) {
    result.stages.push_back({shape.stages[i].radix, shape.stages[i].butterflies, order});
  }
  return detail::with_exchanges(result);
}

}  // namespace tilefft::tile
