#include "line/tables/chirp.hpp"

#include <cstdint>
#include <utility>

#include "line/tables/roots.hpp"
#include "support/interrupt.hpp"

namespace tilefft {

template <class Real>
void append_chirp_tables(const Chirp& chirp, std::vector<tile::complex<Real>>& table,
                         const SpectrumOf& transform) {
  const std::size_t first = table.size();
  table.resize(first + chirp.padded + chirp.count());
  const Roots roots(2 * chirp.length);
  const auto root = [&](std::int64_t k) {
    count_work(1);
    return roots.at<double>(k);
  };
  tile::fill_bluestein_tables(chirp.length, chirp.inputs, chirp.results, chirp.padded,
                              table.data() + first, root, transform);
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
