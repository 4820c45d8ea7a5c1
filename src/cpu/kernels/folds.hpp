// Between the FFT of pairs of reals and the reals' own bins: `fold` of line/access.hpp, on
// vectors.
#pragma once

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu_backend {

/// `root_re` and `root_im` are the roots' parts, each in both places. `sign` multiplies the
/// imaginary parts that come in, and `after` what goes out.
template <class P>
void fold_vectors(P& value, P& mirror, const P& root_re, const P& root_im, const P& sign,
                  const P& after) {
  const P conjugate = P::of(1, -1);
  const P low = value * sign;
  const P high = mirror * (sign * conjugate);
  const P even = low + high;
  const P odd = (low - high).times(root_re, root_im).swapped() * conjugate;
  value = (even + odd) * after;
  mirror = (even - odd) * (after * conjugate);
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void fold_rows(Rows from, Rows to, std::int64_t half, std::int64_t columns,
                                const Real* roots, Real sign, Weights<Real> after) {
  for (std::int64_t k = 0; 2 * k <= half; ++k) {
    const P re = P::all(roots[2 * k]);
    const P im = P::all(roots[2 * k + 1]);
    for (std::int64_t vector = 0; vector * P::width < columns; ++vector) {
      const std::ptrdiff_t at = start_of<P>(vector, columns) * P::value_bytes;
      P value = P::load(from[k] + at);
      P mirror = P::load(from[half - k] + at);
      fold_vectors(value, mirror, re, im, P::of(1, sign), P::of(after));
      mirror.claim_and_store(to[half - k] + at);
      value.claim_and_store(to[k] + at);
    }
  }
}

/// The last vectors overlap their neighbours, so they are read first and written last, and `in` may
/// be `out`. What is stored at `at` is `finish(bins, at)`.
template <class P, class Finish, class Real = typename P::Real>
void fold_line(const Real* in, Real* out, const Fold<Real>& fold, const P& sign, const P& after,
               const Finish& finish) {
  const std::int64_t half = fold.half;
  const Real* const roots = fold.roots;
  const auto mirror_of = [&](std::int64_t k) { return 2 * (half - k - (P::width - 1)); };
  const auto folded = [&](std::int64_t k) {
    std::pair<P, P> pair{P::load(in + 2 * k), P::load(in + mirror_of(k)).reversed()};
    fold_vectors(pair.first, pair.second, P::template load_parts<0>(roots + 2 * k),
                 P::template load_parts<1>(roots + 2 * k), sign, after);
    return std::pair{finish(pair.first, out + 2 * k),
                     finish(pair.second.reversed(), out + mirror_of(k))};
  };
  const auto store = [&](std::int64_t k, const std::pair<P, P>& pair) {
    pair.second.store(out + mirror_of(k));
    pair.first.store(out + 2 * k);
  };
  const std::int64_t last = fold.end - P::width;
  if (last < fold.first) return;
  const auto last_pair = folded(last);
  for (std::int64_t k = fold.first; k < last; k += P::width) store(k, folded(k));
  store(last, last_pair);
}

/// Without the mirrors.
template <class P, class Real = typename P::Real>
void fold_lower_half(const Real* pairs, Real* bins, const Fold<Real>& fold, const P& after) {
  const std::int64_t count = fold.end - fold.first;
  for (std::int64_t vector = 0; vector * P::width < count; ++vector) {
    const std::int64_t k = fold.first + start_of<P>(vector, count);
    P value = P::load(pairs + 2 * k);
    P mirror = P::load(pairs + 2 * (fold.half - k - (P::width - 1))).reversed();
    fold_vectors(value, mirror, P::template load_parts<0>(fold.roots + 2 * k),
                 P::template load_parts<1>(fold.roots + 2 * k), P::all(1), after);
    value.claim_and_store(bins + 2 * k);
  }
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void fold_to_bins(Rows from, Rows to, std::int64_t lines, const Fold<Real>& fold,
                                   bool has_mirrors, Weights<Real> after) {
  const P weights = P::of(after);
  for (std::int64_t line = 0; line < lines; ++line) {
    const auto* pairs = reinterpret_cast<const Real*>(from[line]);
    auto* bins = reinterpret_cast<Real*>(to[line]);
    if (has_mirrors) {
      fold_line(pairs, bins, fold, P::all(1), weights, [](const P& value, const Real* at) {
        claim(at);
        return value;
      });
    } else {
      fold_lower_half(pairs, bins, fold, weights);
    }
    if (fold.first > 1) continue;
    const Real even = pairs[0];
    const Real odd = pairs[1];
    bins[0] = (even + odd) * (2 * after.re);
    bins[1] = 0;
    if (!has_mirrors) continue;
    bins[2 * fold.half] = (even - odd) * (2 * after.re);
    bins[2 * fold.half + 1] = 0;
  }
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void fold_to_squares(const Real* pairs, Real* sums, const Fold<Real>& fold,
                                      Real after) {
  fold_line(pairs, sums, fold, P::all(1), P::all(after),
            [](const P& value, const Real* at) { return P::load(at) + value * value; });
  if (fold.first > 1) return;
  const Real first = (pairs[0] + pairs[1]) * (2 * after);
  const Real last = (pairs[0] - pairs[1]) * (2 * after);
  sums[0] += first * first;
  sums[2 * fold.half] += last * last;
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void fold_to_pairs(const Real* bins, Real* pairs, const Fold<Real>& fold,
                                    Real sign) {
  fold_line(bins, pairs, fold, P::of(1, sign), P::all(1),
            [](const P& value, const Real*) { return value; });
  if (fold.first > 1) return;
  const Real first = bins[0];
  const Real last = bins[2 * fold.half];
  pairs[0] = first + last;
  pairs[1] = last - first;
}

}  // namespace tilefft::cpu_backend
