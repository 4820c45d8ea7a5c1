// Distributions of a 4 x 8 tile that the tile tests share.
#pragma once

#include "support/host_block.hpp"
#include "tilefft/tile.hpp"

namespace tilefft::testing {

using tile::encoding;
using tile::tile_distribution;

/// With thread 2 p + q: row = 2 y0 + p, column = 4 y1 + 2 q + y2.
using Interleaved = tile_distribution<encoding{.h_lengths = {{2, 2}, {2, 2, 2}},
                                               .p_majors = {{1, 2}},
                                               .p_minors = {{1, 1}},
                                               .y_majors = {1, 2, 2},
                                               .y_minors = {0, 0, 2}}>;

/// The same owners, with the Ys listed as y2, y0, y1.
using Reordered = tile_distribution<encoding{.h_lengths = {{2, 2}, {2, 2, 2}},
                                             .p_majors = {{1, 2}},
                                             .p_minors = {{1, 1}},
                                             .y_majors = {2, 1, 2},
                                             .y_minors = {2, 0, 0}}>;

/// Thread t + 4 holds the same elements as thread t. Its Ps are (replica) and (p, q).
using Replicated = tile_distribution<encoding{.r_lengths = {2},
                                              .h_lengths = {{2, 2}, {2, 2, 2}},
                                              .p_majors = {{0}, {1, 2}},
                                              .p_minors = {{0}, {1, 1}},
                                              .y_majors = {1, 2, 2},
                                              .y_minors = {0, 0, 2}}>;

using RowPerThread = tile_distribution<encoding{.h_lengths = {{4}, {8}},
                                                .p_majors = {{1}},
                                                .p_minors = {{0}},
                                                .y_majors = {2},
                                                .y_minors = {0}}>;

using ColumnPerThread = tile_distribution<encoding{.h_lengths = {{4}, {8}},
                                                   .p_majors = {{2}},
                                                   .p_minors = {{0}},
                                                   .y_majors = {1},
                                                   .y_minors = {0}}>;

using OneThread =
    tile_distribution<encoding{.h_lengths = {{4}, {8}}, .y_majors = {1, 2}, .y_minors = {0, 0}}>;

/// A thread of a block that never waits.
struct Thread {
  int index;
  int thread() const { return index; }
  void sync() const {}
};

/// The tile whose element is 10 * row + column.
template <class Distribution, class Block>
auto labelled_tile(const Block& block) {
  return tile::generate_tile<int, Distribution>(block, [](auto x) { return 10 * x[0] + x[1]; });
}

}  // namespace tilefft::testing
