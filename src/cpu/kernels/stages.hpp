// The butterflies of one stage, and the turn between the two parts of a split line.
#pragma once

#include "cpu/kernels/pack.hpp"
#include "tilefft/tile/butterfly.hpp"

namespace tilefft::cpu_backend {

/// The DFT of `load(r)`, given to `store(k, value)`. Each point is loaded only when its column
/// needs it and stored as soon as it is known, since a whole butterfly does not fit the registers.
template <class P, int Radix, class Load, class Store>
void streamed_butterfly(const Load& load, const Store& store) {
  using Real = typename P::Real;
  constexpr int A = Radix % 4 == 0 ? 4 : (Radix == 1 ? 1 : tile::detail::first_part(Radix));
  constexpr int B = Radix / A;
  constexpr bool coprime = tile::detail::gcd(A, B) == 1;
  typename P::Complex rows[A][B];
  tile::static_for<B>([&](auto b) {
    typename P::Complex column[A];
    TILEFFT_UNROLL
    for (int a = 0; a < A; ++a) column[a] = load(coprime ? (a * B + b * A) % Radix : a * B + b);
    tile::butterfly<Real>(column);
    tile::static_for<A>([&](auto a) {
      constexpr int power = coprime ? 0 : decltype(a)::value * decltype(b)::value;
      constexpr auto root = tile::root_of_unity<Real>(power, Radix);
      const auto& value = column[a];
      if constexpr (power == 0) {
        rows[a][b] = value;
      } else if constexpr (4 * power == Radix) {
        rows[a][b] = times_minus_i(value);
      } else if constexpr (8 * power == Radix) {
        rows[a][b] = scaled(value + times_minus_i(value), root.re);
      } else if constexpr (8 * power == 3 * Radix) {
        rows[a][b] = scaled(value - times_minus_i(value), root.re);
      } else {
        rows[a][b] = value * root;
      }
    });
  });
  tile::static_for<A>([&](auto a) {
    tile::butterfly<Real>(rows[a]);
    TILEFFT_UNROLL
    for (int k = a; k < Radix; k += A) store(k, rows[a][coprime ? k % B : k / A]);
  });
}

/// The argument is copied, since stores could otherwise change it.
template <class P, int Radix, bool FromMemory>
[[gnu::flatten]] void run_first_stage(const FirstStage<typename P::Real>& given) {
  const auto stage = given;
  char* out = stage.out;
  for (std::int64_t g = 0; g < stage.groups; ++g, out += Radix * sizeof(typename P::Complex)) {
    const char* in = stage.in + stage.order[g] * stage.in_group;
    streamed_butterfly<P, Radix>(
        [&](int r) -> typename P::Complex {
          if (!FromMemory) return P::load_split(in + r * stage.in_point);
          const auto value = P::load_interleaved(in + r * stage.in_point);
          return {value.re, value.im * stage.sign};
        },
        [&](int k, const auto& value) { P::store_split(out + k * sizeof(value), value); });
  }
}

template <class P, int Radix, bool ToMemory>
[[gnu::flatten]] void run_later_stage(const LaterStage<typename P::Real>& given) {
  using Real = typename P::Real;
  constexpr std::ptrdiff_t element = sizeof(typename P::Complex);
  const auto stage = given;
  for (std::int64_t g = 0; g < stage.groups; ++g) {
    const char* in = stage.in + g * Radix * stage.in_point;
    char* out = stage.out + g * Radix * stage.out_point;
    const Real* twiddles = stage.twiddles;
    for (std::int64_t s = 0; s < stage.steps; ++s) {
      streamed_butterfly<P, Radix>(
          [&](int r) {
            const auto value = P::load_split(in + r * stage.in_point);
            return r == 0 ? value
                          : value * tile::complex<Real>{twiddles[2 * r - 2], twiddles[2 * r - 1]};
          },
          [&](int k, const auto& value) {
            char* at = out + k * stage.out_point;
            ToMemory ? P::store_interleaved(at, P::weighted(value, stage.weights))
                     : P::store_split(at, value);
          });
      in += element;
      out += ToMemory ? stage.out_step : element;
      twiddles += 2 * (Radix - 1);
    }
  }
}

template <class P, bool HasFactors>
void turn_tiles(const Turn<typename P::Real> turn) {
  using Real = typename P::Real;
  constexpr int width = P::width;
  Real* out = turn.out;
  for (std::int64_t next = 0; next < turn.count; next += width, out += turn.tile_step) {
    const std::int64_t first = next + width <= turn.count ? next : turn.count - width;
    P re[width];
    P im[width];
    tile::static_for<width>([&](auto l) {
      constexpr int row = P::neighbour(decltype(l)::value);
      const std::int64_t k = first + row;
      auto value =
          P::load_split(turn.in + 2 * width * k) * P::load_split(turn.twiddles + 2 * width * k);
      if (HasFactors)
        value = value * tile::complex<Real>{turn.factors[2 * k], turn.factors[2 * k + 1]};
      re[l] = value.re;
      im[l] = value.im;
    });
    const auto store = [](P(&rows)[width], Real* to) {
      P::transpose(rows);
      tile::static_for<width>([&](auto l) {
        constexpr int row = P::neighbour(decltype(l)::value);
        rows[l].store(to + std::ptrdiff_t{2} * width * row);
      });
    };
    store(re, out);
    store(im, out + width);
  }
}

template <class P>
[[gnu::flatten]] void run_turn(const Turn<typename P::Real>& turn) {
  turn.factors != nullptr ? turn_tiles<P, true>(turn) : turn_tiles<P, false>(turn);
}

}  // namespace tilefft::cpu_backend
