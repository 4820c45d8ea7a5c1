// The twiddle between two passes of a four-step transform: element k of a line times w^(start k).
#pragma once

#include "line/mapping.hpp"
#include "tilefft/tile/fft_shape.hpp"
#include "tilefft/tile/static_distributed_tensor.hpp"

namespace tilefft::kernels {

/// The tile is the input of a first stage or the output of a last, of radix `Radix`. The points of
/// each of its butterflies are evenly spaced, so a few roots from the table give all the others.
template <RootTable Table, int Radix, class Block, class Tile>
TILEFFT_INLINE void twiddle_tile(const Block& block, Tile& tile, long_index start,
                                 const typename Tile::DataType* roots) {
  using Distribution = typename Tile::StaticTileDistribution;
  using Complex = typename Tile::DataType;
  if (block.thread() >= Distribution::thread_count) return;
  constexpr RootTable table = Table;
  constexpr int base = tile::twiddle_base(Radix);
  constexpr int spacing = Radix == 1 ? 0 : Distribution::register_offset(1)[1];
  const auto root = [&](int k) {
    // A 32-bit product is much the cheaper.
    if (table.range >> 31 == 0) return root_from(table, roots, static_cast<int>(start) * k);
    return root_from(table, roots, start * k);
  };
  Complex fine[base];
  TILEFFT_UNROLL
  for (int r = 1; r < base; ++r) fine[r] = root(r * spacing);
  const int origin = Distribution::calculate_index(block.thread())[1];
  TILEFFT_UNROLL
  for (int d = 0; d < Distribution::register_count; d += Radix) {
    const Complex first = root(origin + Distribution::register_offset(d)[1]);
    TILEFFT_UNROLL
    for (int r = 0; r < Radix; r += base) {
      const Complex coarse = r == 0 ? first : first * root(r * spacing);
      TILEFFT_UNROLL
      for (int i = 0; i < base; ++i) {
        if (r + i >= Radix) continue;
        Complex& value = tile.thread_buf_[d + r + i];
        value = value * (i == 0 ? coarse : coarse * fine[i]);
      }
    }
  }
}

}  // namespace tilefft::kernels
