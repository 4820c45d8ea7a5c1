// Transforms by their definition, as sums. For a short prime that is less work than a convolution,
// and for a very short real line less than a fold.
#pragma once

#include "cpu/kernels/stages.hpp"

namespace tilefft::cpu_backend {

/// A stage of any odd radix, four results and their mirrors at a time.
template <class P, bool Twiddled>
[[gnu::flatten]] void run_prime_stage(const Stage<typename P::Real>& stage, const char* in,
                                      char* out) {
  const int radix = stage.radix;
  const int half = radix / 2;
  const Weighted<P, max_prime_radix> weighted(stage);
  const P signs = Twiddled ? P::of(1, -1) * stage.sign : weighted.signs();
  const auto run = [&](const char* from, char* to, const auto* twiddles) {
    const auto load = [&](int r) {
      const P value = P::load(from + r * stage.in.point);
      return Twiddled ? value.times_one(twiddles + 2 * r - 2) : value;
    };
    const auto store = [&](int k, const P& value) {
      (Twiddled ? value : weighted.result(value)).store(to + k * stage.out.point);
    };
    for (int k = 0; stage.claims && k < radix; ++k) claim(to + k * stage.out.point);
    P sums[max_prime_radix / 2];
    P differences[max_prime_radix / 2];
    const P first = P::load(from);
    P total = first;
    for (int j = 0; j < half; ++j) {
      const P low = load(j + 1);
      const P high = load(radix - 1 - j);
      sums[j] = low + high;
      differences[j] = (high - low).swapped();
      total = total + sums[j];
    }
    store(0, total);
    const auto* roots = stage.roots;
    for (int k = 1; k <= half; k += prime_block) {
      P even[prime_block] = {};
      P odd[prime_block] = {};
      for (int j = 0; j < half; ++j, roots += 2 * prime_block) {
        TILEFFT_UNROLL
        for (int i = 0; i < prime_block; ++i) {
          even[i] = even[i] + sums[j] * roots[2 * i];
          odd[i] = odd[i] + differences[j] * roots[2 * i + 1];
        }
      }
      TILEFFT_UNROLL
      for (int i = 0; i < prime_block; ++i) {
        if (k + i > half) break;
        store(k + i, first + even[i] + odd[i] * signs);
        store(radix - k - i, first + even[i] - odd[i] * signs);
      }
    }
  };
  for_each_butterfly<P, Twiddled>(stage, radix, in, out, run, [] {});
}

/// A real line's bins are the sums of (x[j] + x[N - j], x[j] - x[N - j]) times the two parts of the
/// roots. A complex line is two real ones.
template <class P, int Vectors, bool IsComplex>
[[gnu::flatten]] void run_sums(const void* arguments, const char* in, char* out) {
  using Real = typename P::Real;
  using Single = typename P::Single;
  constexpr int parts = IsComplex ? 2 : 1;
  const auto& sums = *static_cast<const Sums<Real>*>(arguments);
  const P mirror = P::of(1, -1);
  for (std::int64_t line = sums.lines;; in += sums.in_stride, out += sums.out_stride) {
    const Real* low = reinterpret_cast<const Real*>(in);
    const Real* high = low + parts * sums.length;
    const Real* roots = sums.roots;
    P totals[parts][Vectors];
    Real levels[parts];
    const auto add = [&](bool starts, int part, const P& value, Real level) {
      levels[part] = starts ? level : levels[part] + level;
      TILEFFT_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const P product = value * P::load(roots + 2 * P::width * v);
        totals[part][v] = starts ? product : totals[part][v] + product;
      }
    };
    tile::static_for<parts>([&](int part) { add(true, part, P::all(low[part]), low[part]); });
    while (roots += 2 * P::width * Vectors, (low += parts) < (high -= parts)) {
      tile::static_for<parts>([&](int part) {
        const P pair = P::all(low[part]) + P::all(high[part]) * mirror;
        add(false, part, pair, pair.lanes[0]);
      });
    }
    if (!IsComplex && low == high) add(false, 0, P::all(*low), *low);

    (Single::of(levels[0], IsComplex ? levels[parts - 1] * sums.sign : 0) *
     Single::of(sums.weights))
        .store(out);
    TILEFFT_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const std::ptrdiff_t at = v + 1 < Vectors ? sums.first + v * P::bytes : sums.last;
      if constexpr (IsComplex) {
        const P rotated_sum = totals[1][v].swapped() * sums.sign;
        const P weights = P::of(sums.weights);
        ((totals[0][v] - rotated_sum * mirror) * weights).store(out + at);
        ((totals[0][v] * mirror + rotated_sum) * weights)
            .reversed()
            .store(out + (sums.length + 1) * P::value_bytes - P::bytes - at);
      } else {
        totals[0][v].store(out + at);
      }
    }
    if (--line == 0) return;
  }
}

/// One line of one butterfly, with no loop to set up.
template <class P, int Radix>
[[gnu::flatten]] void run_lone_line(const void* arguments, const char* in, char* out) {
  const auto& stage = *static_cast<const Stage<typename P::Real>*>(arguments);
  const Weighted<P, Radix> weighted(stage);
  butterfly<Radix>(
      weighted.signs(), [&](int r) { return weighted.point(P::load(in + r * P::value_bytes)); },
      [&](int k, const P& value) { weighted.result(value).store(out + k * P::value_bytes); });
}

}  // namespace tilefft::cpu_backend
