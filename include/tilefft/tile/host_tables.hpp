// Makes the tables of Bluestein's and Rader's methods, on the host and in double, so that a table
// of floats is rounded only once. Each holds a filter's spectrum, which takes an FFT: the caller
// passes it as `transform`, from a `host_line` to its spectrum. NVRTC sees none of this.
#pragma once

#ifndef __CUDACC_RTC__
#include <cmath>
#include <utility>
#include <vector>

#include "tilefft/tile/butterfly.hpp"
#include "tilefft/tile/fft_shape.hpp"
#include "tilefft/tile/modular.hpp"

namespace tilefft::tile {

using host_line = std::vector<complex<double>>;

/// One stage of fft_shape.hpp, after radices whose product is `done`. `root(k)` is power k of the
/// root of unity of order `done * Radix`.
template <int Radix, class Root>
void run_host_stage(const host_line& in, host_line& out, long_index done, const Root& root) {
  host_line twiddles;
  twiddles.reserve(done * (Radix - 1));
  for (long_index s = 0; s < done; ++s) {
    for (int r = 1; r < Radix; ++r) twiddles.push_back(root(r * s));
  }
  const long_index groups = static_cast<long_index>(in.size()) / done / Radix;
  for (long_index g = 0; g < groups; ++g) {
    for (long_index s = 0; s < done; ++s) {
      complex<double> points[Radix];
      for (int r = 0; r < Radix; ++r) points[r] = in[(r * groups + g) * done + s];
      for (int r = 1; s > 0 && r < Radix; ++r)
        points[r] = points[r] * twiddles[s * (Radix - 1) + r - 1];
      butterfly<double>(points);
      for (int r = 0; r < Radix; ++r) out[(g * Radix + r) * done + s] = points[r];
    }
  }
}

/// The spectrum of one line, by the radices of the block FFT `Fft`.
template <class Fft, int Stage = 0>
host_line host_spectrum(host_line values) {
  if constexpr (Stage == Fft::shape.stages.size) {
    return values;
  } else {
    constexpr int radix = Fft::shape.stages[Stage].radix;
    constexpr long_index done = Fft::shape.done_before(Stage);
    host_line results(values.size());
    run_host_stage<radix>(values, results, done,
                          [](long_index k) { return root_of_unity<double>(k, done * radix); });
    return host_spectrum<Fft, Stage + 1>(std::move(results));
  }
}

/// Writes the filter's spectrum, over `padded`, and then the first max(`inputs`, `results`) values
/// of the chirp. `root(k)` is power k of the root of unity of order 2 `length`.
template <class Real, class Root, class Transform>
void fill_bluestein_tables(long_index length, long_index inputs, long_index results,
                           long_index padded, complex<Real>* table, const Root& root,
                           const Transform& transform) {
  host_line filter(padded);
  long_index square = 0;  // k^2 modulo 2 length, which keeps the angle exact
  for (long_index k = 0; k < inputs || k < results; ++k) {
    const complex<double> chirp = root(square);
    table[padded + k] = {static_cast<Real>(chirp.re), static_cast<Real>(chirp.im)};
    if (k < results) filter[k] = conj(chirp);
    if (k > 0 && k < inputs) filter[padded - k] = conj(chirp);
    for (square += 2 * k + 1; square >= 2 * length;) square -= 2 * length;
  }
  const host_line spectrum = transform(std::move(filter));
  const auto points = static_cast<double>(padded);
  for (long_index k = 0; k < padded; ++k) {
    table[k] = {static_cast<Real>(spectrum[k].re / points),
                static_cast<Real>(spectrum[k].im / points)};
  }
}

/// Writes the filter's spectrum, over `prime` - 1, and then as many powers of the generator, as
/// real parts.
template <class Real, class Transform>
void fill_rader_tables(int prime, complex<Real>* table, const Transform& transform) {
  const int length = prime - 1;
  const unsigned generator = generator_of(prime);
  host_line filter(length);
  unsigned power = 1;
  for (int j = 0; j < length; ++j, power = power * generator % prime) {
    table[length + j] = {static_cast<Real>(power), 0};
    filter[(length - j) % length] = root_of_unity<double>(power, prime);
  }
  const host_line spectrum = transform(std::move(filter));
  // Bin 0 is -1, and the others are Gauss sums, whose magnitude is the root of the prime.
  table[0] = {static_cast<Real>(-1.0 / length), 0};
  for (int k = 1; k < length; ++k) {
    const long double scale = std::sqrt(static_cast<long double>(prime)) /
                              std::hypot(static_cast<long double>(spectrum[k].re), spectrum[k].im) /
                              length;
    table[k] = {static_cast<Real>(spectrum[k].re * scale),
                static_cast<Real>(spectrum[k].im * scale)};
  }
}

}  // namespace tilefft::tile
#endif
