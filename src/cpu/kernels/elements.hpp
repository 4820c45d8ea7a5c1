// Element-wise work on rows, or along one line.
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

/// Short sums of distances from the first real, so that a large level costs no precision.
template <class P, class Real = typename P::Real>
[[gnu::flatten]] double total(const Real* reals, std::int64_t count) {
  constexpr int step = 2 * P::width;
  constexpr int run = 4 * step;
  if (count == 0) return 0;
  const Real origin = reals[0];
  double sum = static_cast<double>(origin) * static_cast<double>(count);
  std::int64_t i = 0;
  while (i + step <= count) {
    const std::int64_t end = count - i < 16 * run ? count : i + 16 * run;
    P parts[4] = {};
    for (; i + run <= end; i += run) {
      TILEFFT_UNROLL
      for (int j = 0; j < 4; ++j)
        parts[j] = parts[j] + (P::load(reals + i + j * step) - P::all(origin));
    }
    for (; i + step <= end; i += step) parts[0] = parts[0] + (P::load(reals + i) - P::all(origin));
    Real lanes[step];
    ((parts[0] + parts[1]) + (parts[2] + parts[3])).store(lanes);
    TILEFFT_UNROLL
    for (int left = step / 2; left > 0; left /= 2) {
      TILEFFT_UNROLL
      for (int l = 0; l < left; ++l) lanes[l] += lanes[l + left];
    }
    sum += lanes[0];
  }
  for (; i < count; ++i) sum += static_cast<double>(reals[i]) - origin;
  return sum;
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void taper(const Real* in, Real* out, std::int64_t count, Real level,
                            const Real* weights) {
  std::int64_t i = 0;
  for (; i + 2 * P::width <= count; i += 2 * P::width) {
    const P value = P::load(in + i) - P::all(level);
    (weights != nullptr ? value * P::load(weights + i) : value).store(out + i);
  }
  for (; i < count; ++i) out[i] = (in[i] - level) * (weights != nullptr ? weights[i] : 1);
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void add_squares(const Real* reals, Real* sums, std::int64_t count) {
  std::int64_t i = 0;
  for (; i + 2 * P::width <= count; i += 2 * P::width)
    (P::load(sums + i) + P::load(reals + i) * P::load(reals + i)).store(sums + i);
  for (; i < count; ++i) sums[i] += reals[i] * reals[i];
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
      for (std::int64_t j = 0; j < Parts * tap_count; j += Parts) {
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
