// The DFT of a few vectors. It differs from `tile::butterfly` in keeping the two parts of a value
// in one register, which lets twice as many points stay in registers.
//
// A product with -i is a swap and a product with `signs`, which is (1, -1). That product fuses with
// the sum that follows it, and (-1, 1) gives the inverse, so one kernel serves both directions.
#pragma once

#include <numeric>

#include "cpu/kernels/pack.hpp"
#include "tilefft/tile/butterfly.hpp"

namespace tilefft::cpu_backend {

/// `value` times exp(-2 pi i Power / Radix).
template <int Power, int Radix, class P>
P rotated(const P& value, const P& signs) {
  constexpr auto root = tile::root_of_unity<typename P::Real>(Power, Radix);
  if constexpr (Power == 0) {
    return value;
  } else if constexpr (4 * Power == Radix) {
    return value.swapped() * signs;
  } else if constexpr (8 * Power == Radix) {
    return (value + value.swapped() * signs) * root.re;
  } else if constexpr (8 * Power == 3 * Radix) {
    return (value - value.swapped() * signs) * root.re;
  } else {
    return value * root.re - value.swapped() * (signs * root.im);
  }
}

template <int Radix, class P, class Load, class Store>
void odd_prime_butterfly(const P& signs, const Load& load, const Store& store) {
  constexpr int half = Radix / 2;
  constexpr auto roots = tile::detail::make_roots<typename P::Real, Radix>();
  const P first = load(0);
  P total = first;
  P sums[half];
  P differences[half];
  TILEFFT_UNROLL
  for (int j = 0; j < half; ++j) {
    const P low = load(j + 1);
    const P high = load(Radix - 1 - j);
    sums[j] = low + high;
    differences[j] = (high - low).swapped();
    total = total + sums[j];
  }
  store(0, total);
  TILEFFT_UNROLL
  for (int k = 1; k <= half; ++k) {
    P even = first + sums[0] * roots[k].re;
    P odd = differences[0] * roots[k].im;
    TILEFFT_UNROLL
    for (int j = 1; j < half; ++j) {
      even = even + sums[j] * roots[k * (j + 1) % Radix].re;
      odd = odd + differences[j] * roots[k * (j + 1) % Radix].im;
    }
    store(k, even + odd * signs);
    store(Radix - k, even - odd * signs);
  }
}

/// The two cosines are -1/4 plus and minus one number, so equal points cancel exactly, however the
/// products are rounded.
template <class P, class Load, class Store>
void butterfly_of_five(const P& signs, const Load& load, const Store& store) {
  using Real = typename P::Real;
  constexpr auto roots = tile::detail::make_roots<Real, 5>();
  constexpr auto spread = static_cast<Real>(tile::root_of_unity<double>(1, 5).re + 0.25);
  const P first = load(0);
  const P a = load(1);
  const P d = load(4);
  const P outer_sum = a + d;
  const P outer_difference = (d - a).swapped();
  const P b = load(2);
  const P c = load(3);
  const P inner_sum = b + c;
  const P inner_difference = (c - b).swapped();
  const P sum = outer_sum + inner_sum;
  store(0, first + sum);
  const P middle = first - sum * Real{0.25};
  const P offset = (outer_sum - inner_sum) * spread;
  TILEFFT_UNROLL
  for (int k = 1; k <= 2; ++k) {
    const P even = k == 1 ? middle + offset : middle - offset;
    const P odd = outer_difference * roots[k].im + inner_difference * roots[2 * k].im;
    store(k, even + odd * signs);
    store(5 - k, even - odd * signs);
  }
}

/// The index that leaves `a` when divided by A, and `b` when divided by B.
template <int A, int B>
constexpr int chinese_remainder(int a, int b) {
  constexpr int one_of_a = [] {
    int index = B;
    while (index % A != 1 && index < A * B) index += B;
    return index;
  }();
  return (a * one_of_a + b * (A * B + 1 - one_of_a)) % (A * B);
}

/// The DFT of `load(r)`, given to `store(k, value)`. Each point is loaded only when it is needed
/// and stored as soon as it is known, but every load comes before the first store.
template <int Radix, class P, class Load, class Store>
void butterfly(const P& signs, const Load& load, const Store& store) {
  if constexpr (Radix == 1) {
    store(0, load(0));
  } else if constexpr (Radix == 2) {
    const P a = load(0);
    const P b = load(1);
    store(0, a + b);
    store(1, a - b);
  } else if constexpr (Radix == 4) {
    const P a = load(0);
    const P c = load(2);
    const P even_sum = a + c;
    const P even_difference = a - c;
    const P b = load(1);
    const P d = load(3);
    const P odd_sum = b + d;
    const P odd_difference = (b - d).swapped() * signs;
    store(0, even_sum + odd_sum);
    store(2, even_sum - odd_sum);
    store(1, even_difference + odd_difference);
    store(3, even_difference - odd_difference);
  } else if constexpr (Radix == 5) {
    butterfly_of_five(signs, load, store);
  } else if constexpr (tile::detail::first_part(Radix) == Radix) {
    odd_prime_butterfly<Radix>(signs, load, store);
  } else {
    constexpr int A = Radix == 32 ? 8 : (Radix % 4 == 0 ? 4 : tile::detail::first_part(Radix));
    constexpr int B = Radix / A;
    // Coprime factors need no twiddles between them.
    constexpr bool coprime = std::gcd(A, B) == 1;
    P rows[A][B];
    tile::static_for<B>([&](auto b) {
      P column[A];
      butterfly<A>(
          signs, [&](int a) { return load(coprime ? (a * B + b * A) % Radix : a * B + b); },
          [&](int a, const P& value) { column[a] = value; });
      tile::static_for<A>([&](auto a) {
        constexpr int power = coprime ? 0 : decltype(a)::value * decltype(b)::value;
        rows[a][b] = rotated<power, Radix>(column[a], signs);
      });
    });
    TILEFFT_UNROLL
    for (int a = 0; a < A; ++a) {
      butterfly<B>(
          signs, [&](int b) { return rows[a][b]; },
          [&](int k, const P& value) {
            store(coprime ? chinese_remainder<A, B>(a, k) : a + A * k, value);
          });
    }
  }
}

}  // namespace tilefft::cpu_backend
