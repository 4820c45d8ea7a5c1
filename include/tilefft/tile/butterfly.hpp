// The forward DFT of a few values in registers, in natural order and in place.
// Odd primes use the symmetry of k and N - k. Other lengths split in two: by the prime-factor
// mapping where the parts are coprime, which needs no twiddles, and by Cooley-Tukey otherwise.
#pragma once

#include "tilefft/tile/containers.hpp"
#include "tilefft/tile/roots.hpp"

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
  return n % 4 == 0 && n > 4 ? 4 : prime;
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

/// `value` times `root`, which is the `k`th of `n`. Eighths of a turn take fewer operations.
template <class T, class Real>
TILEFFT_INLINE complex<T> rotate(const complex<T>& value, const complex<Real>& root, int k, int n) {
  if (k == 0) return value;
  if (4 * k == n) return times_minus_i(value);
  if (8 * k == n) return scaled(value + times_minus_i(value), root.re);
  if (8 * k == 3 * n) return scaled(value - times_minus_i(value), root.re);
  return value * root;
}

}  // namespace detail

/// `Real` is the type of the constants: `T` itself, or the element of a SIMD vector `T`.
template <class Real, class T, int N>
TILEFFT_INLINE void butterfly([[maybe_unused]] complex<T> (&v)[N]) {
  if constexpr (N == 1) {
    return;
  } else if constexpr (N == 2) {
    const complex<T> first = v[0];
    v[0] = first + v[1];
    v[1] = first - v[1];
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
        rows[a][b] = coprime ? column[a] : detail::rotate(column[a], roots[a * b], a * b, N);
      }
    }
    TILEFFT_UNROLL
    for (int a = 0; a < A; ++a) butterfly<Real>(rows[a]);
    TILEFFT_UNROLL
    for (int k = 0; k < N; ++k) v[k] = rows[k % A][coprime ? k % B : k / A];
  }
}

}  // namespace tilefft::tile
