// How working memory is sized and laid out.
#pragma once

#include <algorithm>

#include "cpu/kernels.hpp"

namespace tilefft::cpu_backend {

/// About what a core's own cache holds of one array.
inline constexpr std::size_t cached_bytes = 256 << 10;

/// That many reals, rounded up so that what follows is aligned.
template <class Real>
constexpr std::size_t aligned(std::size_t reals) {
  constexpr std::size_t unit = buffer_alignment / sizeof(Real);
  return (reals + unit - 1) / unit * unit;
}

/// How many vectors of neighbouring lines to move at once, if each takes `row_bytes` of a row.
/// Memory is fastest in runs of several cache lines, but their buffers should stay in cache.
inline int groups_for(std::size_t buffer_bytes, std::size_t row_bytes) {
  constexpr std::size_t long_run = 512;
  constexpr std::size_t short_run = 128;
  return static_cast<int>(std::clamp(cached_bytes / buffer_bytes,
                                     std::max<std::size_t>(short_run / row_bytes, 1),
                                     long_run / row_bytes));
}

}  // namespace tilefft::cpu_backend
