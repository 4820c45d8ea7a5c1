// What the transforms of cpu/fft/odd_real_fft.hpp need beside their stages.
#pragma once

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu_backend {

template <class P>
[[gnu::flatten]] void untangle_rows(Rows rows, std::int64_t length, std::int64_t columns) {
  const P conjugate = P::of(1, -1);
  for (std::int64_t k = 0; 2 * k < length; ++k) {
    const char* mirrors = rows[k == 0 ? 0 : length - k];
    for (std::ptrdiff_t at = 0; at < columns * P::value_bytes; at += P::bytes) {
      const P value = P::load(rows[k] + at);
      const P mirror = P::load(mirrors + at) * conjugate;
      (value + mirror).store(rows[k] + at);
      ((value - mirror).swapped() * conjugate).store(rows[length - k] + at);
    }
  }
}

template <class P>
[[gnu::flatten]] void mirror_rows(Rows from, Rows to, Extent extent) {
  for (std::int64_t row = 0; row < extent.rows; ++row) {
    for (std::int64_t vector = 0; vector * P::width < extent.columns; ++vector) {
      const std::ptrdiff_t at = start_of<P>(vector, extent.columns) * P::value_bytes;
      (P::load(from[row] + at).reversed() * P::of(1, -1))
          .claim_and_store(to[row] - at + P::value_bytes - P::bytes);
    }
  }
}

template <class P, class Real = typename P::Real>
[[gnu::flatten]] void add_parts(const Real* bins, Real* reals, std::int64_t length,
                                Weights<Real> weights) {
  constexpr int count = 2 * P::width;
  reals[0] = bins[0] * weights.re;
  std::int64_t k = 1;
  for (; P::reals == count && 2 * (k + count - 1) < length; k += count) {
    const P low = P::load(bins + 2 * k);
    const P high = P::load(bins + 2 * k + count);
    const P re = P::shuffle(low, high, [](int j) { return 2 * j; }) * weights.re;
    const P im = P::shuffle(low, high, [](int j) { return 2 * j + 1; }) * weights.im;
    (re + im).store(reals + k);
    (re - im).reversed().swapped().store(reals + length - k - (count - 1));
  }
  for (; 2 * k < length; ++k) {
    reals[k] = bins[2 * k] * weights.re + bins[2 * k + 1] * weights.im;
    reals[length - k] = bins[2 * k] * weights.re - bins[2 * k + 1] * weights.im;
  }
}

}  // namespace tilefft::cpu_backend
