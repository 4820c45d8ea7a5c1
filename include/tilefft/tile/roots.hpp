// Roots of unity, for butterfly constants at compile time and for twiddle tables at run time.
// Integer arithmetic gives 61 good bits on every compiler, where long double would give 53 under
// NVRTC and on some hosts.
#pragma once

#include "tilefft/tile/complex.hpp"

namespace tilefft::tile {
namespace detail {

/// A fixed-point number with 63 bits after the point.
using fixed = unsigned long long;
using wide_fixed = __uint128_t;
inline constexpr fixed fixed_one = fixed{1} << 63;

TILEFFT_INLINE constexpr fixed multiply(fixed a, fixed b) {
  return static_cast<fixed>(wide_fixed{a} * b >> 63);
}

/// Taylor's series, given x squared: cos(x) for `Odd` 0 and sin(x) / x for 1, up to x = pi / 4.
template <int Odd>
TILEFFT_INLINE constexpr fixed taylor(fixed square) {
  fixed sum = fixed_one;
  TILEFFT_UNROLL
  for (fixed n = 18 + Odd; n > 1; n -= 2) {
    sum = fixed_one - multiply(square / (n * (n - 1)), sum);
  }
  return sum;
}

}  // namespace detail

/// exp(-2 pi i k / n), for k >= 0 and 0 < n < 2^60. Multiples of a quarter turn are exact.
template <class Real>
TILEFFT_INLINE constexpr complex<Real> root_of_unity(long_index k, long_index n) {
  constexpr detail::fixed quarter_pi = 0x6487ED5110B4611AULL;
  const long_index eighths = k % n * 8;
  const long_index octant = eighths / n;
  const long_index from_axis = octant % 2 == 0 ? eighths % n : n - eighths % n;
  const auto angle = static_cast<detail::fixed>(detail::wide_fixed{quarter_pi} * from_axis / n);
  const detail::fixed square = detail::multiply(angle, angle);

  constexpr auto one = static_cast<Real>(detail::fixed_one);
  const Real large = static_cast<Real>(detail::taylor<0>(square)) / one;
  const Real small = static_cast<Real>(detail::multiply(angle, detail::taylor<1>(square))) / one;
  const bool steep = (octant + 1) % 4 >= 2;
  const Real cosine = steep ? small : large;
  const Real sine = steep ? large : small;
  return {octant >= 2 && octant < 6 ? -cosine : cosine, octant < 4 ? -sine : sine};
}

}  // namespace tilefft::tile
