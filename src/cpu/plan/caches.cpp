#include "cpu/plan/caches.hpp"

#include <algorithm>
#include <numeric>

#include "support/host.hpp"

namespace tilefft::cpu_backend {
namespace {

constexpr std::ptrdiff_t page = 4096;
const std::ptrdiff_t second_cache = cache_level_bytes(2);
const std::ptrdiff_t third_cache = cache_level_bytes(3);

}  // namespace

std::ptrdiff_t cached_bytes() {
  constexpr std::ptrdiff_t mebibyte = 1 << 20;
  // Where the second cache is small the third is quick, but other cores share it.
  return std::clamp(second_cache >= mebibyte ? second_cache : third_cache / 4, mebibyte,
                    8 * mebibyte);
}

bool stays_cached(std::int64_t rows, std::ptrdiff_t run, std::ptrdiff_t stride) {
  return rows * std::max(run, std::gcd(stride, page)) <= cached_bytes() / 2;
}

}  // namespace tilefft::cpu_backend
