// The forward FFT of any length in O(N log N).
// A length with a large prime factor is a convolution with a chirp (see planner/chirp.hpp).
#pragma once

#include <string>

#include "planner/stockham.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class LineFft {
 public:
  using Complex = tile::complex<Real>;

  explicit LineFft(std::int64_t length);

  /// The values of working space that `transform` needs.
  std::int64_t work_size() const { return 2 * smooth_.length(); }

  /// Takes the line from the start of `work`, and returns where in `work` the result starts.
  const Complex* transform(Complex* work) const;

  std::string describe() const;

 private:
  Stockham<Real> smooth_;
  std::int64_t length_;
  /// Empty for a smooth length.
  std::vector<Complex> chirp_tables_;
};

extern template class LineFft<float>;
extern template class LineFft<double>;

}  // namespace tilefft::cpu_backend
