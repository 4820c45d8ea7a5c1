// The copies and transposes between the parts of a line.
#pragma once

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu_backend {

template <class P>
[[gnu::flatten]] void copy_rows(Rows from, Rows to, Extent extent) {
  const std::ptrdiff_t last = extent.columns * P::value_bytes - P::bytes;
  for (std::int64_t row = 0; row < extent.rows; ++row) {
    for (std::ptrdiff_t at = 0; at < last; at = opaque(at + P::bytes))
      P::load(from[row] + at).claim_and_store(to[row] + at);
    P::load(from[row] + last).claim_and_store(to[row] + last);
  }
}

/// Each vector passes through `change(value, row, offset)`, with its offset in bytes. The inner
/// loop follows the longer side, which is the one in the user's memory.
template <class P, class Change>
void transpose_tiles(const Rows from, const Rows to, const Extent extent, const Change& change) {
  const auto move_tile = [&](std::int64_t down, std::int64_t across) {
    const std::int64_t row = start_of<P>(down, extent.rows);
    const std::int64_t column = start_of<P>(across, extent.columns);
    const std::ptrdiff_t offset = column * P::value_bytes;
    P tile[P::width];
    const char* in = opaque(from[row] + offset);
    TILEFFT_UNROLL
    for (int l = 0; l < P::width; ++l)
      tile[l] = change(P::load(in + l * from.stride), row + l, offset);
    P::transpose(tile);
    char* out = opaque(to[column] + row * P::value_bytes);
    TILEFFT_UNROLL
    for (int l = 0; l < P::width; ++l) tile[l].claim_and_store(out + l * to.stride);
  };
  if (extent.rows > extent.columns) {
    for (std::int64_t across = 0; across * P::width < extent.columns; ++across) {
      for (std::int64_t down = 0; down * P::width < extent.rows; ++down) move_tile(down, across);
    }
  } else {
    for (std::int64_t down = 0; down * P::width < extent.rows; ++down) {
      for (std::int64_t across = 0; across * P::width < extent.columns; ++across)
        move_tile(down, across);
    }
  }
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void transpose_twiddled(Rows from, Rows to, Extent extent, const Real* twiddles,
                                         const Real* factors) {
  const Rows table(twiddles, from.stride);
  transpose_tiles<P>(from, to, extent, [&](const P& value, std::int64_t row, std::ptrdiff_t at) {
    return value.times_each(reinterpret_cast<const Real*>(table[row] + at))
        .times_one(factors + 2 * row);
  });
}

}  // namespace tilefft::cpu_backend
