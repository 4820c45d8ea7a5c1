// The arguments of the kernel whose length is a run-time value.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/arguments.hpp"

namespace tilefft {

inline constexpr int any_length_threads = 512;

/// Those that it has a stage for, in the order that they are taken.
inline constexpr int any_length_radix_count = 6;
TILEFFT_INLINE constexpr int any_length_radix(int i) {
  constexpr int radices[any_length_radix_count] = {7, 5, 3, 8, 4, 2};
  return radices[i];
}

struct AnyLengthShape {
  /// The core's length, or more for a convolution with a chirp.
  int padded = 1;
  tile::list<int, 16> radices{};
  int line_threads = 1;
  /// Of a block.
  int lines = 1;
  int blocks = 1;
  /// Whether a block works in shared memory, rather than in its part of the scratch.
  bool in_shared = true;

  TILEFFT_INLINE constexpr int block_values() const { return 2 * lines * padded; }
};

/// Its table holds every root of `padded`, then the line's roots, and then any chirp's tables.
template <class Real>
struct AnyLengthArguments : BasicArguments<Real, narrow_operands, wide_batch_axes> {
  LineForm form;
  AnyLengthShape shape;
  tile::complex<Real>* work;
};

}  // namespace tilefft
