#include "line/tables/rader.hpp"

#include <cmath>

#include "line/tables/factorize.hpp"
#include "line/tables/stockham.hpp"
#include "tilefft/tile/roots.hpp"

namespace tilefft {
namespace {

std::vector<int> powers_of(int base, int prime) {
  std::vector<int> powers{1};
  for (int power = base; power != 1; power = power * base % prime) powers.push_back(power);
  return powers;
}

}  // namespace

bool suits_rader(const LineForm& form) {
  // Products of two indices must fit an int.
  constexpr long_index longest = 1 << 15;
  const long_index core = form.core_length();
  return core < longest && !has_butterflies(core) && has_butterflies(core - 1) && is_prime(core) &&
         !form.filtered && !form.source.is_twiddled() && !form.sink.is_twiddled() &&
         form.source.chain.trend_terms == 0;
}

int generator_of(int prime) {
  int base = 2;
  while (std::ssize(powers_of(base, prime)) < prime - 1) ++base;
  return base;
}

template <class Real>
void append_rader_tables(int prime, std::vector<tile::complex<Real>>& table) {
  const int length = prime - 1;
  const std::vector<int> powers = powers_of(generator_of(prime), prime);
  std::vector<tile::complex<double>> filter(length);
  for (int j = 0; j < length; ++j)
    filter[j] = tile::root_of_unity<double>(powers[(length - j) % length], prime);
  const auto spectrum = spectrum_of(filter);
  // Bin 0 is -1, and the others are Gauss sums, whose magnitude is the root of the prime.
  table.push_back({static_cast<Real>(-1.0 / length), 0});
  for (int k = 1; k < length; ++k) {
    const long double scale = std::sqrt(static_cast<long double>(prime)) /
                              std::hypot(static_cast<long double>(spectrum[k].re), spectrum[k].im) /
                              length;
    table.push_back(
        {static_cast<Real>(spectrum[k].re * scale), static_cast<Real>(spectrum[k].im * scale)});
  }
  for (const int power : powers) table.push_back({static_cast<Real>(power), 0});
}

template void append_rader_tables(int, std::vector<tile::complex<float>>&);
template void append_rader_tables(int, std::vector<tile::complex<double>>&);

}  // namespace tilefft
