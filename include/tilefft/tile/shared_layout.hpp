// Where a tile's elements sit in shared memory while they change threads.
#pragma once

#include "tilefft/tile/encoding.hpp"

namespace tilefft::tile {

/// Element x sits at the sum of `x[axis] * strides[axis]`, plus a gap of `skew` elements after
/// every `period` indices of the last axis. Gaps move a power-of-two stride off a single bank.
struct shared_layout {
  int strides[max_dimensions] = {};
  int period = 0;  ///< 0 for no gaps
  int skew = 0;

  template <int Rank>
  TILEFFT_INLINE constexpr int offset(const multi_index<Rank>& x) const {
    int result = period == 0 ? 0 : x[Rank - 1] / period * skew;
    TILEFFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) result += x[axis] * strides[axis];
    return result;
  }
};

/// Row-major, with no gaps.
TILEFFT_INLINE constexpr shared_layout packed_layout(const encoding& code) {
  shared_layout layout;
  int stride = 1;
  for (int axis = code.h_lengths.size - 1; axis >= 0; --axis) {
    layout.strides[axis] = stride;
    stride *= detail::product(code.h_lengths[axis]);
  }
  return layout;
}

/// The elements that the layout spans for this tile.
TILEFFT_INLINE constexpr int span_of(const shared_layout& layout, const encoding& code) {
  int last = 0;
  int x = 0;
  for (int axis = 0; axis < code.h_lengths.size; ++axis) {
    x = detail::product(code.h_lengths[axis]) - 1;
    last += x * layout.strides[axis];
  }
  return last + (layout.period == 0 ? 0 : x / layout.period * layout.skew) + 1;
}

/// Whether the axes nest, each stepping past all that the finer ones reach. Every element then has
/// a place of its own.
TILEFFT_INLINE constexpr bool keeps_apart(const shared_layout& layout, const encoding& code) {
  const int rank = code.h_lengths.size;
  if (layout.period < 0 || layout.skew < 0) return false;
  int reach[max_dimensions] = {};
  for (int axis = 0; axis < rank; ++axis) {
    const int last = detail::product(code.h_lengths[axis]) - 1;
    const int gaps = axis + 1 < rank || layout.period == 0 ? 0 : last / layout.period;
    if (last > 0 && layout.strides[axis] < 1) return false;
    reach[axis] = last * layout.strides[axis] + gaps * layout.skew;
  }
  for (int axis = 0; axis < rank; ++axis) {
    int finer = 0;
    for (int other = 0; other < rank; ++other) {
      if (other != axis && layout.strides[other] <= layout.strides[axis]) finer += reach[other];
    }
    if (reach[axis] > 0 && layout.strides[axis] <= finer) return false;
  }
  return true;
}

/// Whether an element's offset is its thread's offset plus its register's, so that each access
/// takes an immediate. It is, unless a gap falls inside a factor at an uneven place.
TILEFFT_INLINE constexpr bool is_additive(const shared_layout& layout, const encoding& code) {
  const factor_list& factors = code.h_lengths[code.h_lengths.size - 1];
  int stride = 1;
  for (int i = factors.size - 1; i >= 0 && layout.period != 0; --i) {
    stride *= factors[i];
    if (stride % layout.period != 0 && layout.period % stride != 0) return false;
  }
  return true;
}

}  // namespace tilefft::tile
