// Moves lines of plain elements between memory and a tile, which has one line in each column.
#pragma once

#include "cpu/run/pass_runner.hpp"

namespace tilefft::cpu_backend {

template <class Real>
tile::complex<Real>& value_at(Rows tile, long_index k, long_index line) {
  return reinterpret_cast<tile::complex<Real>*>(tile[k])[line];
}

template <class Real>
bool are_adjacent(const Lines<Real>& lines, int operand, const LineSide& side) {
  return lines.between()[operand] == side.element_bytes();
}

/// The side's arc: from the source to the tile, or from the tile to the sink.
template <class Real>
void move_tile(const Kernels<Real>& kernels, const Lines<Real>& lines, int operand,
               const LineSide& side, Rows tile);

}  // namespace tilefft::cpu_backend
