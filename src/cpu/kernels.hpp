// The inner loops of one instruction set, as a table. Everything that plans or chooses is compiled
// once, for any processor, and calls them a whole buffer at a time.
//
// A *vector* holds one real from each of `width` lines, and a *buffer* holds each complex element
// as a vector of real parts and then one of imaginary parts. Arithmetic on those needs no shuffles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tilefft::cpu_backend {

inline constexpr int max_width = 16;
inline constexpr int max_cpu_radix = 16;
inline constexpr std::size_t buffer_alignment = 64;

/// What the real and the imaginary parts are multiplied by.
template <class Real>
struct Weights {
  Real re = 1;
  Real im = 1;
};

/// Butterfly g takes its points from `in + order[g] in_group`, `in_point` apart, and appends its
/// results to the buffer `out`. Distances are in bytes.
template <class Real>
struct FirstStage {
  const char* in;
  std::ptrdiff_t in_group;
  std::ptrdiff_t in_point;
  const std::int32_t* order;
  std::int64_t groups;
  char* out;
  /// Multiplies imaginary parts that come from memory.
  Real sign;
};

/// In each group, butterfly s takes element s of as many transforms as its radix, `in_point` apart.
template <class Real>
struct LaterStage {
  const char* in;
  std::ptrdiff_t in_point;
  char* out;
  std::ptrdiff_t out_point;
  std::int64_t groups;
  std::int64_t steps;
  /// For each s, the complex factors of points 1 and up.
  const Real* twiddles;
  /// For results that go to memory.
  std::ptrdiff_t out_step;
  Weights<Real> weights;
};

/// Between `count` elements of some lines, and vectors `vector_step` vectors apart.
template <class Real>
struct Move {
  Real* vectors;
  std::int64_t count;
  int vector_step;
  /// For even and for odd vectors.
  Weights<Real> weights;
};

/// Neighbouring lines: `groups` of `width`, each with a buffer `group_step` reals after the last.
struct Adjacent {
  char* first;
  std::ptrdiff_t stride;
  int groups;
  std::ptrdiff_t group_step;
};

/// The step between the two parts of a split line. Element k of lane l is multiplied by its twiddle
/// and becomes lane k of element l, in tiles of `width` by `width`.
template <class Real>
struct Turn {
  const Real* in;
  std::int64_t count;
  /// Each tile goes `tile_step` reals after the last. The last tile ends at `count`.
  Real* out;
  std::ptrdiff_t tile_step;
  /// A buffer, and if not null one complex factor more for each of its elements.
  const Real* twiddles;
  const Real* factors;
};

template <class Real>
struct Kernels {
  const char* name;
  int width;
  /// The largest radix that about fits the registers.
  int best_radix;
  /// Which of `width` neighbours lies in each lane: the order that is cheapest to load.
  int neighbour[max_width];

  /// By radix, and null where there is none. Each works on buffers, or at index 1 has one side in
  /// memory, as `width` interleaved complex neighbours.
  struct Butterflies {
    void (*first[2])(const FirstStage<Real>&);
    void (*later[2])(const LaterStage<Real>&);
  } butterflies[max_cpu_radix + 1];

  /// For lines that are each contiguous, and `stride` apart. They move `count` reals.
  void (*gather_rows)(const Adjacent&, const Move<Real>&);
  void (*scatter_rows)(const Adjacent&, const Move<Real>&);
  /// For lines whose elements lie side by side, real at index 0 and complex at 1. Each line's own
  /// are `stride` apart.
  void (*gather_adjacent[2])(const Adjacent&, const Move<Real>&);
  void (*scatter_adjacent[2])(const Adjacent&, const Move<Real>&);
  void (*turn)(const Turn<Real>&);

  /// `fold` of elements k and `half` - k, for every k, in a buffer and in one interleaved line.
  void (*fold_buffer)(Real* buffer, std::int64_t half, const Real* roots);
  void (*fold_line)(const Real* in, Real* out, std::int64_t half, const Real* roots,
                    Weights<Real> before, Weights<Real> after);
  /// Element k times complex factor k, likewise.
  void (*multiply_buffer)(Real* buffer, std::int64_t count, const Real* factors,
                          Weights<Real> before, Weights<Real> after);
  void (*multiply_line)(const Real* in, Real* out, std::int64_t count, const Real* factors,
                        Weights<Real> before, Weights<Real> after);

  double (*total)(const Real* reals, std::int64_t count);
  /// (in - level) times `taper`, which may be null.
  void (*taper)(const Real* in, Real* out, std::int64_t count, Real level, const Real* taper);
  /// Adds the square of each real.
  void (*add_squares)(const Real* reals, Real* sums, std::int64_t count);
};

/// Those that this processor can run, widest first, down to one of width 1. The environment
/// variable TILEFFT_SIMD names the widest to use.
template <class Real>
std::span<const Kernels<Real>* const> available_kernels();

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
