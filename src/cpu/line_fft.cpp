#include "cpu/line_fft.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "planner/chirp.hpp"
#include "planner/factorize.hpp"

namespace tilefft::cpu_backend {
namespace {

std::int64_t smooth_length_for(std::int64_t length) {
  return rough_part(length) == 1 ? length : next_smooth(2 * length - 1, 5);
}

}  // namespace

template <class Real>
LineFft<Real>::LineFft(std::int64_t length) : smooth_(smooth_length_for(length)), length_(length) {
  if (smooth_.length() != length)
    append_chirp_tables({length, length, length, smooth_.length()}, chirp_tables_);
}

template <class Real>
auto LineFft<Real>::transform(Complex* work) const -> const Complex* {
  const std::int64_t padded = smooth_.length();
  if (padded == length_) return smooth_.transform(work, work + padded);

  const Complex* chirp = chirp_tables_.data() + padded;
  for (std::int64_t k = 0; k < length_; ++k) work[k] = work[k] * chirp[k];
  std::fill(work + length_, work + padded, Complex{0, 0});
  Complex* spectrum = smooth_.transform(work, work + padded);
  for (std::int64_t k = 0; k < padded; ++k) spectrum[k] = conj(spectrum[k] * chirp_tables_[k]);
  Complex* result = smooth_.transform(spectrum, spectrum == work ? work + padded : work);
  for (std::int64_t k = 0; k < length_; ++k) result[k] = conj(result[k]) * chirp[k];
  return result;
}

template <class Real>
std::string LineFft<Real>::describe() const {
  if (smooth_.length() == 1) return "a copy";
  return fmt::format(
      "{}radices {}",
      chirp_tables_.empty() ? "" : fmt::format("Bluestein at {}, ", smooth_.length()),
      fmt::join(smooth_.radices(), " x "));
}

template class LineFft<float>;
template class LineFft<double>;

}  // namespace tilefft::cpu_backend
