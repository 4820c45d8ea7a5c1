#include "line/tables/chirp.hpp"

#include <cstdint>
#include <utility>

#include "line/tables/roots.hpp"
#include "support/interrupt.hpp"

namespace tilefft {

template <class Real>
void append_chirp_tables(const Chirp& chirp, std::vector<tile::complex<Real>>& table,
                         const SpectrumOf& transform) {
  const std::int64_t padded = chirp.padded;
  const std::size_t first = table.size();
  table.reserve(first + padded + chirp.count());
  table.resize(first + padded);
  std::vector<tile::complex<double>> filter(padded);
  const Roots roots(2 * chirp.length);
  std::int64_t square = 0;  // k^2 modulo 2 N, which keeps the angle exact
  for (std::int64_t k = 0; k < chirp.count(); ++k) {
    count_work(1);
    const auto root = roots.at<double>(square);
    table.push_back({static_cast<Real>(root.re), static_cast<Real>(root.im)});
    if (k < chirp.results) filter[k] = conj(root);
    if (k > 0 && k < chirp.inputs) filter[padded - k] = conj(root);
    square = (square + 2 * k + 1) % (2 * chirp.length);
  }
  const auto spectrum = transform(std::move(filter));
  const auto points = static_cast<double>(padded);
  for (std::int64_t k = 0; k < padded; ++k) {
    table[first + k] = {static_cast<Real>(spectrum[k].re / points),
                        static_cast<Real>(spectrum[k].im / points)};
  }
}

template <class Real>
std::vector<tile::complex<Real>> scrambled_chirp_spectrum(const Chirp& chirp, const Dims& factors) {
  std::vector<tile::complex<Real>> in_order;
  if (chirp.padded > 0) append_chirp_tables(chirp, in_order);
  std::vector<tile::complex<Real>> table(chirp.padded);
  for (std::int64_t k = 0; k < chirp.padded; ++k) {
    std::int64_t at = 0;
    std::int64_t rest = k;
    for (const std::int64_t factor : factors)
      at = at * factor + std::exchange(rest, rest / factor) % factor;
    table[at] = in_order[k];
  }
  return table;
}

template std::vector<tile::complex<float>> scrambled_chirp_spectrum(const Chirp&, const Dims&);
template std::vector<tile::complex<double>> scrambled_chirp_spectrum(const Chirp&, const Dims&);
template void append_chirp_tables(const Chirp&, std::vector<tile::complex<float>>&,
                                  const SpectrumOf&);
template void append_chirp_tables(const Chirp&, std::vector<tile::complex<double>>&,
                                  const SpectrumOf&);

}  // namespace tilefft
