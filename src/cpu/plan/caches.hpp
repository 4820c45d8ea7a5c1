// What the processor's caches hold.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilefft::cpu_backend {

/// About the nearest cache of any processor.
inline constexpr std::ptrdiff_t near_bytes = 32 << 10;

/// What one core reaches about as fast as it computes.
std::ptrdiff_t cached_bytes();

/// Whether that many rows of `run` bytes stay there. A stride that is rich in twos puts them all in
/// a few of its sets.
bool stays_cached(std::int64_t rows, std::ptrdiff_t run, std::ptrdiff_t stride);

}  // namespace tilefft::cpu_backend
