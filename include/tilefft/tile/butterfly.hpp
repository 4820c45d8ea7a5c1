// The forward DFT of a few values in registers, in natural order and in place.
// Odd primes use the symmetry of k and N - k. Powers of two go in levels of radix 2, where a
// twiddle and two additions merge into six fused multiply-adds. Other lengths split in two: by the
// prime-factor mapping where the parts are coprime, which needs no twiddles, and by Cooley-Tukey
// otherwise.
#pragma once

#include "tilefft/tile/containers.hpp"
#include "tilefft/tile/roots.hpp"
#include "tilefft/tile/sequence.hpp"

namespace tilefft::tile {
namespace detail {

template <class Real, int N>
TILEFFT_INLINE constexpr thread_buffer<complex<Real>, N> make_roots() {
  thread_buffer<complex<Real>, N> roots{};
  for (int k = 0; k < N; ++k) {
    roots[k] = 2 * k > N ? conj(roots[N - k]) : root_of_unity<Real>(k, N);
  }
  return roots;
}

/// The length of the first DFTs that `n` splits into, or `n` itself if it is prime.
TILEFFT_INLINE constexpr int first_part(int n) {
  int prime = 2;
  while (n % prime != 0) ++prime;
  int power = prime;
  while (n % (power * prime) == 0) power *= prime;
  if (power < n) return power;
  return prime;
}

template <class Real, class T, int N>
TILEFFT_INLINE void odd_prime_dft(complex<T> (&v)[N]) {
  constexpr int half = N / 2;
  constexpr auto roots = make_roots<Real, N>();
  const complex<T> first = v[0];
  complex<T> sums[half];
  complex<T> differences[half];
  TILEFFT_UNROLL
  for (int j = 1; j <= half; ++j) {
    sums[j - 1] = v[j] + v[N - j];
    differences[j - 1] = times_minus_i(v[N - j] - v[j]);
    v[0] = v[0] + sums[j - 1];
  }
  TILEFFT_UNROLL
  for (int k = 1; k <= half; ++k) {
    complex<T> even = first + scaled(sums[0], roots[k].re);
    complex<T> odd = scaled(differences[0], roots[k].im);
    TILEFFT_UNROLL
    for (int j = 2; j <= half; ++j) {
      even = even + scaled(sums[j - 1], roots[j * k % N].re);
      odd = odd + scaled(differences[j - 1], roots[j * k % N].im);
    }
    v[k] = even + odd;
    v[N - k] = even - odd;
  }
}

/// a b + c. A GPU's compiler would not fuse it if b is 2.
template <class T, class Factor>
TILEFFT_INLINE T multiply_add(const T& a, const Factor& b, const T& c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// Makes `a` and `b` into a + w b and a - w b.
template <class Real, class T, class Factor>
TILEFFT_INLINE void twiddled_pair(complex<T>& a, complex<T>& b, const complex<Factor>& w) {
  const complex<T> sum{multiply_add(b.im, -w.im, multiply_add(b.re, w.re, a.re)),
                       multiply_add(b.re, w.im, multiply_add(b.im, w.re, a.im))};
  b = {multiply_add(a.re, Real{2}, -sum.re), multiply_add(a.im, Real{2}, -sum.im)};
  a = sum;
}

/// Decimation in time. With `Twiddled`, point r is first multiplied by w^r, and `power(i)` gives w
/// to the power 2^i.
template <class Real, bool Twiddled, class T, int N, class Power>
TILEFFT_INLINE void power_of_two_dft(complex<T> (&v)[N], [[maybe_unused]] const Power& power) {
  constexpr int levels = log2_of(N);
  constexpr auto roots = make_roots<Real, N>();
  complex<T> u[N];
  TILEFFT_UNROLL
  for (int i = 0; i < N; ++i) {
    int reversed = 0;
    TILEFFT_UNROLL
    for (int bit = 0; bit < levels; ++bit) reversed |= (i >> bit & 1) << (levels - 1 - bit);
    u[reversed] = v[i];
  }
  static_for<levels>([&](auto level) {
    constexpr int half = 1 << decltype(level)::value;
    constexpr int quarter = (half + 1) / 2;
    [[maybe_unused]] const auto first = power(levels - 1 - level);
    TILEFFT_UNROLL
    for (int k = 0; k < quarter; ++k) {
      const complex<Real> root = roots[k * (N / 2 / half)];
      // The second quarter of a level takes the twiddles of the first, times -i.
      TILEFFT_UNROLL
      for (int j = k; j < N; j += quarter) {
        if (j / half % 2 == 1) continue;
        if (j % half != k) u[j + half] = times_minus_i(u[j + half]);
        if constexpr (Twiddled) {
          twiddled_pair<Real>(u[j], u[j + half], k == 0 ? first : first * root);
        } else if (k > 0) {
          twiddled_pair<Real>(u[j], u[j + half], root);
        } else {
          const complex<T> difference = u[j] - u[j + half];
          u[j] = u[j] + u[j + half];
          u[j + half] = difference;
        }
      }
    }
  });
  TILEFFT_UNROLL
  for (int i = 0; i < N; ++i) v[i] = u[i];
}

}  // namespace detail

/// `Real` is the type of the constants: `T` itself, or the element of a SIMD vector `T`.
template <class Real, class T, int N>
TILEFFT_INLINE void butterfly([[maybe_unused]] complex<T> (&v)[N]) {
  if constexpr (N == 1) {
    return;
  } else if constexpr (detail::is_power_of_two(N)) {
    detail::power_of_two_dft<Real, false>(v, [](int) { return 0; });
  } else if constexpr (detail::first_part(N) == N) {
    detail::odd_prime_dft<Real>(v);
  } else {
    constexpr int A = detail::first_part(N);
    constexpr int B = N / A;
    constexpr bool coprime = detail::gcd(A, B) == 1;
    constexpr auto roots = detail::make_roots<Real, (coprime ? 1 : N)>();
    complex<T> rows[A][B];
    TILEFFT_UNROLL
    for (int b = 0; b < B; ++b) {
      complex<T> column[A];
      TILEFFT_UNROLL
      for (int a = 0; a < A; ++a) column[a] = v[coprime ? (a * B + b * A) % N : a * B + b];
      butterfly<Real>(column);
      TILEFFT_UNROLL
      for (int a = 0; a < A; ++a) {
        rows[a][b] = coprime || a * b == 0 ? column[a] : column[a] * roots[a * b];
      }
    }
    TILEFFT_UNROLL
    for (int a = 0; a < A; ++a) butterfly<Real>(rows[a]);
    TILEFFT_UNROLL
    for (int k = 0; k < N; ++k) v[k] = rows[k % A][coprime ? k % B : k / A];
  }
}

}  // namespace tilefft::tile
