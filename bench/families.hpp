// The kinds of length that the sweeps draw from.
#pragma once

#include <bit>
#include <cstdint>

#include "line/tables/factorize.hpp"
#include "tilefft/tile/modular.hpp"

namespace tilefft::bench {

inline bool is_power_of_two(std::int64_t length) {
  return std::has_single_bit(static_cast<std::uint64_t>(length));
}

/// Whether no prime factor is above 13.
inline bool is_smooth(std::int64_t length) {
  for (const int prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

struct Family {
  const char* name;
  bool (*has)(std::int64_t length);
};

inline constexpr Family powers_of_two{"power-of-two", is_power_of_two};
inline constexpr Family smooth_lengths{
    "smooth", [](std::int64_t length) { return is_smooth(length) && !is_power_of_two(length); }};
inline constexpr Family primes{"prime", [](std::int64_t n) { return tile::is_prime(n); }};

}  // namespace tilefft::bench
