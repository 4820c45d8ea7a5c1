// How a GPU block runs a pass: the template argument of the kernel, and its run-time arguments.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "planner/line.hpp"
#include "tilefft/tile/fft_shape.hpp"

namespace tilefft {

/// A staged side goes through shared memory, so that the block can sweep its lines in the order of
/// memory. Short lines and R2C's rows of N / 2 + 1 need that to fill whole cache lines.
struct Staging {
  bool used = false;
  /// How many lines lie side by side, element by element. It divides the block's lines.
  int interleave = 1;
  tile::shared_layout layout{};
};

/// The (line, index) of value `i` of a sweep over lines of `count` values.
TILEFFT_INLINE constexpr tile::multi_index<2> staged_place(unsigned i, unsigned count,
                                                           unsigned interleave) {
  const unsigned row = i / interleave;
  return {static_cast<int>(row / count * interleave + i % interleave),
          static_cast<int>(row % count)};
}

struct LineKernel {
  bool is_double = false;
  LineForm form;
  tile::fft_shape fft;
  Staging load;
  Staging store;
  /// The blocks that must fit on a multiprocessor together, which caps the registers.
  int resident_blocks = 1;

  TILEFFT_INLINE constexpr int complex_bytes() const { return is_double ? 16 : 8; }

  /// R2C's fold pairs results from different threads, so it uses `store.layout` staged or not.
  TILEFFT_INLINE constexpr bool stores_through_shared() const {
    return store.used || form.kind == LineKind::real_to_half;
  }

  /// The complex values at the start of shared memory.
  TILEFFT_INLINE constexpr int shared_values() const {
    const tile::encoding tile = stage_encoding(fft, 0, tile::stage_side::input);
    const int loaded = load.used ? span_of(load.layout, tile) : 0;
    const int stored = stores_through_shared() ? span_of(store.layout, tile) : 0;
    const int staged = loaded > stored ? loaded : stored;
    return staged > shared_size(fft) ? staged : shared_size(fft);
  }

  /// A thread of a staged side meets many lines, so their offsets are kept after those values.
  TILEFFT_INLINE constexpr bool shares_offsets() const {
    return (load.used || store.used) && fft.lines > 1;
  }

  TILEFFT_INLINE constexpr int shared_bytes() const {
    return shared_values() * complex_bytes() +
           (shares_offsets() ? fft.lines * static_cast<int>(sizeof(Offsets)) : 0);
  }
};

struct LineArguments {
  const char* source = nullptr;
  char* sink = nullptr;
  /// The FFT's twiddles, then the roots for folding.
  const void* table = nullptr;
  PassFactors factors;
  Offsets stride;
  Batch batch;
};

}  // namespace tilefft
