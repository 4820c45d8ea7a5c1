#include "cpu/plan/caches.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>

namespace tilefft::cpu_backend {
namespace {

constexpr std::ptrdiff_t page = 4096;

}  // namespace

std::ptrdiff_t cached_bytes() {
  constexpr std::ptrdiff_t mebibyte = 1 << 20;
#ifdef _SC_LEVEL2_CACHE_SIZE
  // Where the second cache is small the third is quick, but other cores share it.
  static const std::ptrdiff_t second = sysconf(_SC_LEVEL2_CACHE_SIZE);
  static const std::ptrdiff_t third = sysconf(_SC_LEVEL3_CACHE_SIZE);
  return std::clamp(second >= mebibyte ? second : third / 4, mebibyte, 8 * mebibyte);
#else
  return mebibyte;
#endif
}

bool stays_cached(std::int64_t rows, std::ptrdiff_t run, std::ptrdiff_t stride) {
  return rows * std::max(run, std::gcd(stride, page)) <= cached_bytes() / 2;
}

}  // namespace tilefft::cpu_backend
