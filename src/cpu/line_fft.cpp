#include "cpu/line_fft.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "planner/factorize.hpp"
#include "tilefft/tile/roots.hpp"

namespace tilefft::cpu_backend {
namespace {

std::int64_t smooth_length_for(std::int64_t length) {
  return rough_part(length) == 1 ? length : next_smooth(2 * length - 1, 5);
}

}  // namespace

template <class Real>
LineFft<Real>::LineFft(std::int64_t length) : smooth_(smooth_length_for(length)) {
  const std::int64_t padded = smooth_.length();
  if (padded == length) return;

  std::vector<tile::complex<double>> filter(2 * padded);
  chirp_.reserve(length);
  std::int64_t square = 0;  // k^2 modulo 2 N, which keeps the angle exact
  for (std::int64_t k = 0; k < length; ++k) {
    const auto root = tile::root_of_unity<double>(square, 2 * length);
    chirp_.push_back({static_cast<Real>(root.re), static_cast<Real>(root.im)});
    filter[k] = filter[(padded - k) % padded] = conj(root);
    square = (square + 2 * k + 1) % (2 * length);
  }
  const auto* spectrum = Stockham<double>(padded).transform(filter.data(), filter.data() + padded);
  const auto points = static_cast<double>(padded);
  chirp_spectrum_.reserve(padded);
  for (std::int64_t k = 0; k < padded; ++k) {
    chirp_spectrum_.push_back(
        {static_cast<Real>(spectrum[k].re / points), static_cast<Real>(spectrum[k].im / points)});
  }
}

template <class Real>
auto LineFft<Real>::transform(Complex* work) const -> const Complex* {
  const std::int64_t padded = smooth_.length();
  if (chirp_.empty()) return smooth_.transform(work, work + padded);

  for (std::size_t k = 0; k < chirp_.size(); ++k) work[k] = work[k] * chirp_[k];
  std::fill(work + chirp_.size(), work + padded, Complex{0, 0});
  Complex* spectrum = smooth_.transform(work, work + padded);
  for (std::int64_t k = 0; k < padded; ++k) spectrum[k] = conj(spectrum[k] * chirp_spectrum_[k]);
  Complex* result = smooth_.transform(spectrum, spectrum == work ? work + padded : work);
  for (std::size_t k = 0; k < chirp_.size(); ++k) result[k] = conj(result[k]) * chirp_[k];
  return result;
}

template <class Real>
std::string LineFft<Real>::describe() const {
  if (smooth_.length() == 1) return "a copy";
  return fmt::format("{}radices {}",
                     chirp_.empty() ? "" : fmt::format("Bluestein at {}, ", smooth_.length()),
                     fmt::join(smooth_.radices(), " x "));
}

template class LineFft<float>;
template class LineFft<double>;

}  // namespace tilefft::cpu_backend
