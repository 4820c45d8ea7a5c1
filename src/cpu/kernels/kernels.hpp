// The inner loops of one instruction set, as a table. Everything that plans or chooses is compiled
// once, for any processor, and calls them for many elements at a time.
//
// A vector holds `width` complex values as they lie in memory, so any stage can work on the user's
// arrays. Its lanes are neighbouring columns of a matrix. Distances are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/kernels/lookahead.hpp"
#include "runtime/direct.hpp"

namespace tilefft::cpu_backend {

inline constexpr int max_cpu_radix = 32;
/// Primes past those with butterflies share one stage, which makes this many results at a time.
inline constexpr int max_prime_radix = 61;
inline constexpr int prime_block = 4;
inline constexpr int max_lone_radix = 25;
/// The vectors of bins that one call of `Kernels::sums` makes, of a real and of a complex line.
inline constexpr int max_sum_vectors[] = {8, 6};
inline constexpr std::size_t buffer_alignment = cache_line;

/// What the real and the imaginary parts are multiplied by.
template <class Real>
struct Weights {
  Real re = 1;
  Real im = 1;
};

/// How a stage walks through its input or its output.
struct Walk {
  /// Between the points of a butterfly.
  std::ptrdiff_t point = 0;
  std::ptrdiff_t step = 0;
  std::ptrdiff_t group = 0;
  /// Where a row's last vector starts. It may overlap the one before it.
  std::ptrdiff_t last = 0;
};

/// The part of a stage's input or output that exists. The rest reads as 0 and is not written, so
/// that padding and cropping take no trip of their own. No vector lies across an end.
struct Clip {
  const char* begin = nullptr;
  std::size_t bytes = SIZE_MAX;
  /// How far it moves with each group.
  std::ptrdiff_t group = 0;

  [[gnu::always_inline]] bool holds(const char* at) const {
    return reinterpret_cast<std::uintptr_t>(at) - reinterpret_cast<std::uintptr_t>(begin) < bytes;
  }
};

/// One butterfly for each group, step and vector of a row.
template <class Real>
struct Stage {
  Walk in;
  Walk out;
  std::int64_t groups = 1;
  std::int64_t steps = 1;
  /// 1 for the forward transform, and -1 for the inverse.
  Real sign = 1;
  Weights<Real> weights{};
  const Real* twiddles = nullptr;
  const std::int32_t* places = nullptr;
  Lookahead* ahead = nullptr;
  /// Whether to `claim` the output, which is not in the nearest cache.
  bool claims = false;
  /// For `Kernels::clipped`. Either may be null.
  const Clip* in_clip = nullptr;
  const Clip* out_clip = nullptr;
  /// For `Kernels::prime`: for each block of results and each pair of points, a root for each
  /// result.
  int radix = 0;
  const Real* roots = nullptr;
};

/// Bin 0 and some vectors of bins of whole lines. Those of a complex line come with their mirrors.
template <class Real>
struct Sums {
  std::int64_t length;
  /// For j from 0 to half the length, a root for each bin. A real line's have the weights in them.
  const Real* roots;
  /// Where the first and the last vector go.
  std::ptrdiff_t first;
  std::ptrdiff_t last;
  /// Multiplies the imaginary parts that come in.
  Real sign;
  Weights<Real> weights;
  std::int64_t lines = 1;
  std::ptrdiff_t in_stride = 0;
  std::ptrdiff_t out_stride = 0;
};

/// A part of the fold of a line: elements k and `half` - k, for k from `first` to before `end`. It
/// has no k or at least a vector of them, and the part that starts at 1 also takes k = 0.
template <class Real>
struct Fold {
  std::int64_t half;
  const Real* roots;
  std::int64_t first = 1;
  std::int64_t end = half / 2 + 1;
};

/// Rows of complex values, or of reals.
struct Rows {
  char* first;
  std::ptrdiff_t stride;

  Rows(const void* at, std::ptrdiff_t step)
      : first(static_cast<char*>(const_cast<void*>(at))), stride(step) {}
  char* operator[](std::int64_t row) const { return first + row * stride; }
  Rows from(std::int64_t row, std::ptrdiff_t offset = 0) const {
    return {(*this)[row] + offset, stride};
  }
};

struct Extent {
  std::int64_t rows;
  std::int64_t columns;
};

template <class Real>
struct Kernels {
  using Run = void (*)(const Stage<Real>&, const char* in, char* out);

  const char* name;
  int width;
  int registers;

  /// By radix, and null where there is none.
  struct Butterflies {
    /// Weights its points, by two of one magnitude. No count of a stage is 0.
    Run plain;
    /// Multiplies points 1 and up by `twiddles`, which has those of each step in turn.
    Run twiddled;
    /// The first stage of a line, with no steps. It multiplies results 1 and up by vectors of
    /// `twiddles`, and writes those of column c as a row at `places[c]`, whose last vector ends
    /// with the last result. The radix is at least the width.
    Run transposing;
    /// Weights and transforms `groups` contiguous lines, one in each lane. Likewise.
    Run whole;
  } butterflies[max_cpu_radix + 1];
  /// Only the first two.
  Butterflies prime;
  /// The first three, which heed the clips: `plain` both, `twiddled` the output's and `transposing`
  /// the input's. A set of width 1 has none.
  Butterflies clipped[max_cpu_radix + 1];
  /// One line of one butterfly, from a `Stage`. Null where there is none.
  decltype(Direct::run) lone[max_lone_radix + 1];
  /// Of real and of complex lines, by the count of vectors.
  decltype(Direct::run) sums[2][max_sum_vectors[0] + 1];

  /// Each of the two sides has at least `width` columns.
  void (*copy_rows)(Rows from, Rows to, Extent);
  /// After a product with `twiddles`, which lie like `from`, and a factor for each row.
  void (*transpose_twiddled)(Rows from, Rows to, Extent, const Real* twiddles, const Real* factors);

  /// `fold` of elements k and `half` - k: of rows, which in place are whole vectors, and of lines.
  /// Of bins there are `half` + 1, and of pairs `half`. `sign` multiplies the imaginary parts that
  /// come in.
  void (*fold_rows)(Rows from, Rows to, std::int64_t half, std::int64_t columns, const Real* roots,
                    Real sign, Weights<Real> after);
  /// Without mirrors it makes only bins k, and is out of place.
  void (*fold_to_bins)(Rows pairs, Rows bins, std::int64_t lines, const Fold<Real>&,
                       bool has_mirrors, Weights<Real> after);
  /// Adds the square of each real of the bins, where `fold_to_bins` would put it.
  void (*fold_to_squares)(const Real* pairs, Real* sums, const Fold<Real>&, Real after);
  void (*fold_to_pairs)(const Real* bins, Real* pairs, const Fold<Real>&, Real sign);
  /// For columns of an odd `length` that were transformed in pairs, as the parts of complex ones.
  /// In place, on whole vectors: twice bin k of the first goes to row k, and of the second to row
  /// `length` - k.
  void (*untangle_rows)(Rows, std::int64_t length, std::int64_t columns);
  /// Each row conjugated and backwards: its first value goes to `to`, and the others before it.
  void (*mirror_rows)(Rows from, Rows to, Extent);
  /// Real k is the sum of the weighted parts of bin k, and real `length` - k their difference. The
  /// length is odd.
  void (*add_parts)(const Real* bins, Real* reals, std::int64_t length, Weights<Real>);
  /// Whole vectors of each row times that row's factor.
  void (*multiply_rows)(Rows, Extent, Rows factors, Weights<Real> before, Weights<Real> after);
  /// Element k times factor k.
  void (*multiply_line)(const Real* in, Real* out, std::int64_t count, const Real* factors,
                        Weights<Real> before, Weights<Real> after);

  /// Adds to each of `count` sums the products of the taps with the values from its own index on.
  /// Of real and of complex values.
  void (*add_products[2])(const Real* values, const Real* taps, std::int64_t tap_count, Real* sums,
                          std::int64_t count);

  bool has_butterfly(std::int64_t radix) const {
    return radix <= max_cpu_radix && butterflies[radix].plain != nullptr;
  }
  bool can_clip(std::int64_t radix) const {
    return radix <= max_cpu_radix && clipped[radix].plain != nullptr;
  }
  std::ptrdiff_t vector_bytes() const { return width * std::ptrdiff_t{2 * sizeof(Real)}; }
  std::int64_t vectors_in(std::int64_t columns) const { return (columns + width - 1) / width; }
};

/// Those that this processor can run, widest first, down to one of width 1. The environment
/// variable TILEFFT_SIMD names the widest to use.
template <class Real>
std::span<const Kernels<Real>* const> available_kernels();

/// The widest of those that `columns` fill.
template <class Real>
const Kernels<Real>& kernels_within(std::int64_t columns);

template <class Real>
const Kernels<Real>& scalar_kernels();
/// SSE2 or NEON.
template <class Real>
const Kernels<Real>& baseline_kernels();
template <class Real>
const Kernels<Real>& avx2_kernels();
template <class Real>
const Kernels<Real>& avx512_kernels();

}  // namespace tilefft::cpu_backend
