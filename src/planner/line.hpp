// What one pass does to each of its lines, as plain data that both back ends read.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "problem/window.hpp"
#include "tilefft/tile/containers.hpp"

namespace tilefft {

using tile::long_index;

/// Every kind is a forward complex FFT, the core, between a way to read and a way to write.
enum class LineKind {
  /// The core is the transform. With a real source it also serves R2C of odd length.
  complex,
  /// R2C of even length: pairs of reals feed a core of half the length, whose results are folded.
  real_to_half,
  /// C2R of even length: folded bins feed a core of half the length, which gives pairs of reals.
  half_to_real,
  /// C2R of odd length: the bins and their conjugates feed a core of the whole length.
  hermitian
};

/// How one side of a line lies in memory.
struct LineSide {
  Window window;
  bool real = false;
  /// The stride is one element.
  bool contiguous = false;
  /// Each complex value, or each pair of reals, is aligned and moves in one access.
  bool paired = false;
};

/// The part of a pass that a GPU kernel knows at compile time.
struct LineForm {
  LineKind kind = LineKind::complex;
  long_index length = 1;
  LineSide source;
  LineSide sink;

  TILEFFT_INLINE constexpr bool folds() const {
    return kind == LineKind::real_to_half || kind == LineKind::half_to_real;
  }
  TILEFFT_INLINE constexpr long_index core_length() const { return folds() ? length / 2 : length; }

  /// The values to write: bins for R2C, and results of the core otherwise.
  TILEFFT_INLINE constexpr long_index result_count() const {
    return kind == LineKind::half_to_real ? (sink.window.index_end() + 1) / 2
                                          : sink.window.index_end();
  }
};

/// The inverse is the forward transform between two conjugations, so one kernel serves both.
template <class Real>
struct LineFactors {
  Real read_imaginary = 1;
  Real write_real = 1;
  Real write_imaginary = 1;
};

/// The factors in both precisions, because a GPU converts slowly.
struct PassFactors : LineFactors<float>, LineFactors<double> {
  PassFactors() = default;
  TILEFFT_INLINE constexpr PassFactors(double read, double real, double imaginary)
      : LineFactors<float>{static_cast<float>(read), static_cast<float>(real),
                           static_cast<float>(imaginary)},
        LineFactors<double>{read, real, imaginary} {}
};

/// Byte offsets, or byte strides, on the two sides of a pass.
struct Offsets {
  long_index source = 0;
  long_index sink = 0;
};

struct BatchAxis {
  long_index length = 1;
  Offsets stride;
};

/// The lines of a pass, numbered so that neighbours in number are near in memory.
struct Batch {
  long_index count = 1;
  /// Fastest first, and never empty.
  tile::list<BatchAxis, 15> axes;

  TILEFFT_INLINE constexpr Offsets offsets_of(long_index line) const {
    Offsets offsets;
    auto rest = static_cast<unsigned long long>(line);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int i = 0; i + 1 < axes.size; ++i) {
      const auto length = static_cast<unsigned long long>(axes[i].length);
      const auto index = static_cast<long_index>(rest % length);
      rest /= length;
      offsets.source += index * axes[i].stride.source;
      offsets.sink += index * axes[i].stride.sink;
    }
    const Offsets& slowest = axes[axes.size - 1].stride;
    return {offsets.source + static_cast<long_index>(rest) * slowest.source,
            offsets.sink + static_cast<long_index>(rest) * slowest.sink};
  }
};

}  // namespace tilefft
