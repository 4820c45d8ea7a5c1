// Products with factors or taps, on rows or along one line.
#pragma once

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu_backend {

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void multiply_rows(Rows rows, Extent extent, Rows factors, Weights<Real> before,
                                    Weights<Real> after) {
  const P first = P::of(before);
  const P last = P::of(after);
  for (std::int64_t k = 0; k < extent.rows; ++k) {
    const auto* factor = reinterpret_cast<const Real*>(factors[k]);
    const P re = P::all(factor[0]);
    const P im = P::all(factor[1]);
    for (char* at = rows[k]; at < rows[k] + extent.columns * P::value_bytes; at += P::bytes)
      ((P::load(at) * first).times(re, im) * last).store(at);
  }
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void multiply_line(const Real* in, Real* out, std::int64_t count,
                                    const Real* factors, Weights<Real> before,
                                    Weights<Real> after) {
  const auto multiply = [&]<class Q>(Q, std::int64_t k) {
    // The factors may be the user's, so nothing past them is read.
    const Q both = Q::load(factors + 2 * k);
    const Q im = Q::shuffle(both, both, [](int i) { return i | 1; });
    ((Q::load(in + 2 * k) * Q::of(before)).times(Q::template load_parts<0>(factors + 2 * k), im) *
     Q::of(after))
        .store(out + 2 * k);
  };
  std::int64_t k = 0;
  for (; k + P::width <= count; k += P::width) multiply(P{}, k);
  for (; k < count; ++k) multiply(typename P::Single{}, k);
}

/// A value has `Parts` reals.
template <class P, int Parts, class Real = typename P::Real>
[[gnu::flatten]] void add_products(const Real* values, const Real* taps, std::int64_t tap_count,
                                   Real* sums, std::int64_t count) {
  std::int64_t i = 0;
  // Several vectors at once share each tap, and do not wait for each other.
  const auto add_vectors = [&]<class Q, int Vectors>(Q, tile::number<Vectors>) {
    constexpr int step = 2 * Q::width;
    for (; i + Vectors * step <= Parts * count; i += Vectors * step) {
      Q own[Vectors] = {};
      std::int64_t j = 0;
      // Taps that are a vector apart meet the same vectors of values, so they share those loads.
      const auto add_spaced = [&]<int Taps>(tile::number<Taps>) {
        for (; j + Taps * step <= tap_count; j += Taps * step) {
          for (std::int64_t first = j; first < j + step; ++first) {
            TILEFFT_UNROLL
            for (int v = 0; v < Vectors + Taps - 1; ++v) {
              const Q value = Q::load(values + i + first + v * step);
              TILEFFT_UNROLL
              for (int t = 0; t < Taps; ++t) {
                if (v >= t && v - t < Vectors)
                  own[v - t] = own[v - t] + value * taps[first + t * step];
              }
            }
          }
        }
      };
      if constexpr (Parts == 1 && Vectors > 1) {
        add_spaced(tile::number<4>{});
        add_spaced(tile::number<2>{});
      }
      for (; j < Parts * tap_count; j += Parts) {
        TILEFFT_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const Q value = Q::load(values + i + j + v * step);
          own[v] = own[v] + (Parts == 1 ? value * taps[j] : value.times_one(taps + j));
        }
      }
      TILEFFT_UNROLL
      for (int v = 0; v < Vectors; ++v)
        (Q::load(sums + i + v * step) + own[v]).store(sums + i + v * step);
    }
  };
  add_vectors(P{}, tile::number<8>{});
  add_vectors(P{}, tile::number<1>{});
  add_vectors(typename P::Single{}, tile::number<1>{});
  if (i == Parts * count) return;
  Real last = 0;
  for (std::int64_t j = 0; j < tap_count; ++j) last += values[i + j] * taps[j];
  sums[i] += last;
}

}  // namespace tilefft::cpu_backend
