// Element-wise work on a buffer, or along one line.
#pragma once

#include "cpu/kernels/pack.hpp"
#include "planner/line_access.hpp"

namespace tilefft::cpu_backend {

/// Calls `use(pack, i)` for whole vectors, and then for each real that is left.
template <class P, class Use>
void for_each_pack(std::int64_t first, std::int64_t end, const Use& use) {
  for (; first + P::width <= end; first += P::width) use(P{}, first);
  for (; first < end; ++first) use(typename P::Single{}, first);
}

template <class P>
[[gnu::flatten]] void fold_buffer(typename P::Real* buffer, std::int64_t half,
                                  const typename P::Real* roots) {
  for (std::int64_t k = 0; 2 * k <= half; ++k) {
    auto* low = buffer + 2 * P::width * k;
    auto* high = buffer + 2 * P::width * (half - k);
    const auto bins = fold(P::load_split(low), P::load_split(high),
                           tile::complex<typename P::Real>{roots[2 * k], roots[2 * k + 1]});
    P::store_split(high, bins.mirror);
    P::store_split(low, bins.value);
  }
}

/// From k = 1: the two ends differ between the directions.
template <class P, class Real = typename P::Real>
[[gnu::flatten]] void fold_line(const Real* in, Real* out, std::int64_t half, const Real* roots,
                                Weights<Real> before, Weights<Real> after) {
  for_each_pack<P>(1, half / 2 + 1, [&]<class Q>(Q, std::int64_t k) {
    const std::int64_t mirror = half - k - (Q::width - 1);
    const auto high = Q::weighted(Q::load_interleaved(in + 2 * mirror), before);
    const auto bins =
        fold(Q::weighted(Q::load_interleaved(in + 2 * k), before),
             {high.re.reversed(), high.im.reversed()}, Q::load_interleaved(roots + 2 * k));
    Q::store_interleaved(
        out + 2 * mirror,
        Q::weighted({bins.mirror.re.reversed(), bins.mirror.im.reversed()}, after));
    Q::store_interleaved(out + 2 * k, Q::weighted(bins.value, after));
  });
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void multiply_buffer(Real* buffer, std::int64_t count, const Real* factors,
                                      Weights<Real> before, Weights<Real> after) {
  for (std::int64_t k = 0; k < count; ++k, buffer += 2 * P::width) {
    const tile::complex<Real> factor{factors[2 * k], factors[2 * k + 1]};
    P::store_split(buffer, P::weighted(P::weighted(P::load_split(buffer), before) * factor, after));
  }
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void multiply_line(const Real* in, Real* out, std::int64_t count,
                                    const Real* factors, Weights<Real> before,
                                    Weights<Real> after) {
  for_each_pack<P>(0, count, [&]<class Q>(Q, std::int64_t k) {
    const auto value = Q::weighted(Q::load_interleaved(in + 2 * k), before);
    Q::store_interleaved(out + 2 * k,
                         Q::weighted(value * Q::load_interleaved(factors + 2 * k), after));
  });
}

/// Short sums of distances from the first real, so that a large level costs no precision.
template <class P, class Real = typename P::Real>
[[gnu::flatten]] double total(const Real* reals, std::int64_t count) {
  constexpr int run = 32 * P::width;
  if (count == 0) return 0;
  const Real origin = reals[0];
  double sum = static_cast<double>(origin) * static_cast<double>(count);
  std::int64_t i = 0;
  for (; i + run <= count; i += run) {
    P parts[4] = {};
    TILEFFT_UNROLL
    for (int j = 0; j < 32; ++j)
      parts[j % 4] = parts[j % 4] + (P::load(reals + i + j * P::width) - origin);
    Real lanes[P::width];
    ((parts[0] + parts[1]) + (parts[2] + parts[3])).store(lanes);
    double own = 0;
    for (const Real lane : lanes) own += lane;
    sum += own;
  }
  for (; i < count; ++i) sum += static_cast<double>(reals[i]) - origin;
  return sum;
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void taper(const Real* in, Real* out, std::int64_t count, Real level,
                            const Real* weights) {
  for_each_pack<P>(0, count, [&]<class Q>(Q, std::int64_t i) {
    const Q value = Q::load(in + i) - level;
    (weights != nullptr ? value * Q::load(weights + i) : value).store(out + i);
  });
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void add_squares(const Real* reals, Real* sums, std::int64_t count) {
  for_each_pack<P>(0, count, [&]<class Q>(Q, std::int64_t i) {
    (Q::load(sums + i) + Q::load(reals + i) * Q::load(reals + i)).store(sums + i);
  });
}

}  // namespace tilefft::cpu_backend
