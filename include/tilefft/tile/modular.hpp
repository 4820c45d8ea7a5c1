// Arithmetic modulo a prime below 2^16, for the permutation of Rader's method.
#pragma once

#include "tilefft/tile/config.hpp"

namespace tilefft::tile {

TILEFFT_INLINE constexpr bool is_prime(long_index n) {
  for (long_index factor = 2; factor * factor <= n; ++factor) {
    if (n % factor == 0) return false;
  }
  return n > 1;
}

TILEFFT_INLINE constexpr unsigned power_modulo(unsigned base, unsigned exponent, unsigned prime) {
  unsigned power = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) power = power * base % prime;
    base = base * base % prime;
  }
  return power;
}

/// The least number whose powers are all of 1 to `prime` - 1. Any other comes back to 1 at an
/// exponent that divides `prime` - 1.
TILEFFT_INLINE constexpr unsigned generator_of(unsigned prime) {
  const unsigned order = prime - 1;
  for (unsigned base = 2; base < prime; ++base) {
    bool generates = true;
    for (unsigned factor = 2; generates && factor * factor <= order; ++factor) {
      generates = order % factor != 0 || (power_modulo(base, factor, prime) != 1 &&
                                          power_modulo(base, order / factor, prime) != 1);
    }
    if (generates) return base;
  }
  return 1;
}

}  // namespace tilefft::tile
