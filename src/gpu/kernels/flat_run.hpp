// The order in which a block sweeps its lines between global and shared memory.
#pragma once

#include "gpu/kernels/pass_kernel.hpp"
#include "tilefft/tile/block_fft.hpp"

namespace tilefft::kernels {

/// The block's lines, `Count` values each, as one run that its threads take in turns.
template <int Lines, int Count, int Threads, int Interleave>
struct FlatRun {
  static constexpr int count = Count;
  static constexpr int turns = (Lines * Count + Threads - 1) / Threads;
  using Distribution = tile::tile_distribution<tile::encoding{.h_lengths = {{turns, Threads}},
                                                              .p_majors = {{1}},
                                                              .p_minors = {{1}},
                                                              .y_majors = {1},
                                                              .y_minors = {0}}>;

  TILEFFT_INLINE static constexpr bool contains(int i) {
    return turns * Threads == Lines * Count || i < Lines * Count;
  }

  /// The (line, index) of value `i`, or of the last value if there is none.
  TILEFFT_INLINE static constexpr tile::multi_index<2> place(int i) {
    return staged_place(contains(i) ? i : Lines * Count - 1, Count, Interleave);
  }

  /// Where value `i` lies in shared memory. Lines that are packed there need no division.
  TILEFFT_INLINE static constexpr int offset(const tile::shared_layout& layout, int i) {
    if (Interleave > 1 || layout.period != 0 || layout.strides[1] != 1)
      return layout.offset(place(i));
    return i + place(i)[0] * (layout.strides[0] - Count);
  }
};

}  // namespace tilefft::kernels
