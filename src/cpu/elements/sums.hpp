// Sums that stay accurate: of many lines, and those that a trend is fitted to, with its
// subtraction.
#pragma once

#include "cpu/elements/simd.hpp"
#include "line/sums.hpp"
#include "line/trend.hpp"

namespace tilefft::cpu_backend {

template <class V, class Real = typename V::Real>
[[gnu::flatten]] void settle_sums(Real* totals, Real* rests, std::int64_t count, Real shrink) {
  std::int64_t i = 0;
  const auto run = [&]<class W>(W) {
    for (; i + W::count <= count; i += W::count) {
      auto total = W::load(totals + i);
      auto rest = W::load(rests + i);
      settle_number(total, rest, shrink);
      put(totals + i, total);
      put(rests + i, rest);
    }
  };
  run(V{});
  run(typename V::template With<Real, 1>{});
}

/// The index of each lane's value.
template <class V>
typename V::Lanes value_indices(int parts) {
  return parts == 1 ? V::each([](int i) { return i; }) : V::each([](int i) { return i / 2; });
}

/// Adds up the even lanes, and the odd ones.
template <class V>
void add_lanes(typename V::Lanes lanes, double (&sums)[2]) {
  if constexpr (V::count > 2) {
    using Half = typename V::Half;
    add_lanes<Half>(Half::shuffle(lanes, lanes, [](int i) { return i; }) +
                        Half::shuffle(lanes, lanes, [](int i) { return i + Half::count; }),
                    sums);
  } else {
    sums[0] += lanes[0];
    sums[1] += lanes[1];
  }
}

/// Short sums of distances from the first value, so that a large level costs no precision.
template <class V, bool Sloped, class Real = typename V::Real>
[[gnu::flatten]] Moments moments(const Real* reals, std::int64_t count, int parts) {
  using Lanes = typename V::Lanes;
  constexpr int run = 4 * V::count;
  const int shift = parts - 1;
  const Lanes origin = V::alternating(reals[0], reals[shift]);
  const Lanes indices = value_indices<V>(parts);
  const Lanes step = V::all(static_cast<Real>(V::count >> shift));
  Moments all{};
  count *= parts;
  std::int64_t i = 0;
  while (i + V::count <= count) {
    const std::int64_t end = count - i < 16 * run ? count : i + 16 * run;
    const auto start = static_cast<double>(i >> shift);
    Lanes sums[4] = {};
    Lanes weighted[4] = {};
    Lanes index = indices;
    const auto add = [&](int j) {
      const Lanes value = V::load(reals + i + j * V::count) - origin;
      sums[j] += value;
      if (Sloped) weighted[j] += value * index;
    };
    for (; i + run <= end; i += run, index += 4 * step) tile::static_for<4>(add);
    for (; i + V::count <= end; i += V::count, index += step) add(0);
    double own[2] = {};
    add_lanes<V>((sums[0] + sums[1]) + (sums[2] + sums[3]), own);
    for (int part = 0; part < 2; ++part) all.sum[part] += own[part];
    if (!Sloped) continue;
    add_lanes<V>((weighted[0] + weighted[1]) + (weighted[2] + weighted[3]) +
                     step * (sums[1] + 2 * sums[2] + 3 * sums[3]),
                 all.weighted);
    for (int part = 0; part < 2; ++part) all.weighted[part] += start * own[part];
  }
  for (; i < count; ++i) {
    const double value = static_cast<double>(reals[i]) - reals[i & shift];
    all.sum[i % 2] += value;
    if (Sloped) all.weighted[i % 2] += value * static_cast<double>(i >> shift);
  }
  return all;
}

template <class V, bool Sloped, class Real = typename V::Real>
[[gnu::flatten]] void subtract_ramp(const Real* from, Real* to, std::int64_t count, int parts,
                                    const Ramp<Real>& ramp, const Real* taper) {
  const auto run = [&]<class W>(W, const auto& weigh) {
    const auto level = W::alternating(ramp.level.re, ramp.level.im);
    const auto slope = W::alternating(ramp.slope.re, ramp.slope.im);
    const auto indices = value_indices<W>(parts);
    fill_row<W>(reinterpret_cast<char*>(to), count * parts, [&](std::int64_t i) {
      const auto value = W::load(from + i) - level;
      return weigh(Sloped ? value - slope * (indices + static_cast<Real>(i >> (parts - 1))) : value,
                   i);
    });
  };
  with_width<V>(count * parts, [&]<class W>(W) {
    if (taper == nullptr) return run(W{}, [](auto value, std::int64_t) { return value; });
    if (parts == 1)
      return run(W{}, [=](auto value, std::int64_t i) { return value * W::load(taper + i); });
    run(W{}, [=](auto value, std::int64_t i) { return value * W::load_doubled(taper + (i >> 1)); });
  });
}

/// Columns are short, so every round is taken. The last vector overlaps its neighbour, and takes
/// those columns again.
template <class V, class Real = typename V::Real>
[[gnu::flatten]] void detrend_columns(Rows rows, std::int64_t columns,
                                      std::span<const TrendRow<Real>> trend) {
  const Real share = 1 / static_cast<Real>(trend.size());
  with_width<V>(columns, [=]<class W>(W) {
    for (int round = 0; round < trend_rounds; ++round) {
      for_each_vector<W>(columns, [&](std::int64_t column) {
        typename W::Lanes level{};
        typename W::Lanes slope{};
        for (const TrendRow<Real>& row : trend) {
          const auto value = W::load(rows[row.index] + column * W::size);
          level += value * share;
          slope += value * row.weight;
        }
        for (const TrendRow<Real>& row : trend) {
          char* const at = rows[row.index] + column * W::size;
          put(at, W::load(at) - level - slope * row.distance);
        }
      });
    }
  });
}

}  // namespace tilefft::cpu_backend
