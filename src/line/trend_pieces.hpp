// How the trend of a four-step line is fitted: in pieces, so that one line can fill a GPU.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/trend.hpp"

namespace tilefft {

/// One of `trend_rounds` + 1 passes. Each fits the round before from its pieces' sums, and then
/// sums the pieces for its own round. A line's scratch has the rounds' fits, and then their sums.
struct TrendPieces {
  int count = 1;
  int round = 0;

  /// Enough to fill a GPU, if none is then too short for a block.
  static constexpr int count_for(long_index length, long_index lines) {
    const long_index wanted = lines > 2 ? 1024 / lines : 512;
    const long_index most = length / 8192;
    const long_index count = wanted < most ? wanted : most;
    return count > 1 ? static_cast<int>(count) : 1;
  }

  /// The most that a line's scratch takes, in complex values.
  static constexpr int scratch_values(long_index length) {
    return 2 * trend_rounds * (1 + count_for(length, 1));
  }

  TILEFFT_INLINE constexpr int sums_at(int its_round) const {
    return trend_rounds + its_round * count;
  }
  TILEFFT_INLINE constexpr bool reads_line() const { return round < trend_rounds; }
  /// Of each line.
  TILEFFT_INLINE constexpr int blocks() const { return reads_line() ? count : 1; }
};

}  // namespace tilefft
