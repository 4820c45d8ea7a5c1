// The chirp of a long line, computed where it is used. A table would be as long as the line, and
// reading it would cost a tenth of the transform's time; a pass has the arithmetic to spare.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/form.hpp"
#include "tilefft/tile/complex.hpp"

namespace tilefft {

/// cos(x) for `Odd` 0 and sin(x) / x for 1, from x squared, up to x = pi / 4.
template <int Odd, class Real>
TILEFFT_INLINE Real taylor_series(Real square) {
  constexpr int terms = (sizeof(Real) == 4 ? 5 : 8) - (sizeof(Real) == 4 ? Odd : 0);
  double coefficients[terms + 1] = {1};
  TILEFFT_UNROLL
  for (int i = 1; i <= terms; ++i)
    coefficients[i] = -coefficients[i - 1] / ((2 * i + Odd) * (2 * i + Odd - 1));
  auto sum = static_cast<Real>(coefficients[terms]);
  TILEFFT_UNROLL
  for (int i = terms - 1; i >= 0; --i) sum = sum * square + static_cast<Real>(coefficients[i]);
  return sum;
}

/// exp(-2 pi i `phase` / 2^64), to about one unit in the last place.
template <class Real>
TILEFFT_INLINE tile::complex<Real> root_at_phase(unsigned long long phase) {
  constexpr double radians_per_unit = 1.57079632679489661923 / 18446744073709551616.0;
  const auto quadrant = static_cast<unsigned>((phase + (1ULL << 61)) >> 62);
  const auto rest = static_cast<tile::long_index>(phase << 2);
  const Real angle = sizeof(Real) == 4
                         ? static_cast<Real>(static_cast<int>(rest >> 32)) *
                               static_cast<Real>(radians_per_unit * 4294967296.0)
                         : static_cast<Real>(rest) * static_cast<Real>(radians_per_unit);
  const Real cosine = taylor_series<0>(angle * angle);
  const Real sine = angle * taylor_series<1>(angle * angle);
  const tile::complex<Real> root{quadrant % 2 == 0 ? cosine : -sine,
                                 quadrant % 2 == 0 ? -sine : -cosine};
  return {quadrant < 2 ? root.re : -root.re, quadrant < 2 ? root.im : -root.im};
}

TILEFFT_INLINE unsigned long long high_product(unsigned long long a, unsigned long long b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<unsigned long long>(__uint128_t{a} * b >> 64);
#endif
}

/// exp(-pi i k^2 / N), for k below N. Whole turns overflow away, so the angle is exact.
template <class Real>
TILEFFT_INLINE tile::complex<Real> chirp_at(unsigned long long k, const Mapping& map) {
  const auto [high, low] = map.half_reciprocal;
  const unsigned long long square = k * k;
  // A float reads only the upper half of the phase.
  unsigned long long phase = square * high + (sizeof(Real) == 4 ? (square >> 32) * (low >> 32)
                                                                : high_product(square, low));
  if (map.length >> 32 != 0) phase += high_product(k, k) * low;
  return root_at_phase<Real>(phase);
}

}  // namespace tilefft
