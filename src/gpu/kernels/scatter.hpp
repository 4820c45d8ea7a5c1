// A store that sends each element to the rank that owns it, so that a transform's last pass is also
// its exchange.
//
// The planes that part the owners cut the results into a grid of cells. A table holds, in order:
// for each axis, where its list starts; for each axis that is cut, a list of what each index adds
// to the place of its cell; and for each cell, the address of index 0 and the strides of all axes
// but the last, whose elements are adjacent.
#pragma once

#include "tilefft/tile/table.hpp"

namespace tilefft::kernels {

/// Bit a of `cut_axes` is set if axis a is cut. With none, the one cell follows the starts.
template <class Value>
TILEFFT_INLINE Value* scattered_address(int rank, int cut_axes, const tile::long_index* index,
                                        const void* table) {
  // No store changes the table, so that the elements of a line can share their loads.
  const auto entry = [&](tile::long_index at) {
    return tile::load_table(static_cast<const tile::long_index*>(table) + at);
  };
  tile::long_index cell = cut_axes == 0 ? rank : 0;
  for (int axis = 0; axis < rank; ++axis) {
    if ((cut_axes >> axis & 1) != 0) cell += entry(entry(axis) + index[axis]);
  }
  tile::long_index address = entry(cell) + index[rank - 1] * tile::long_index{sizeof(Value)};
  for (int axis = 0; axis + 1 < rank; ++axis) address += index[axis] * entry(cell + 1 + axis);
  return reinterpret_cast<Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// As a store callback.
template <class Value, int Rank, int CutAxes>
TILEFFT_INLINE void store_scattered(Value value, const tile::long_index* index, void* table) {
  *scattered_address<Value>(Rank, CutAxes, index, table) = value;
}

}  // namespace tilefft::kernels
