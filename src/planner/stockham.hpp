// The forward FFT of a length with butterflies, in stages between two buffers on the host. The CPU
// runs its lines with it, and the planner makes tables. Radices are compiled and lengths are not.
// tile/fft_shape.hpp explains a stage's indices.
#pragma once

#include <cstdint>
#include <vector>

#include "tilefft/tile/complex.hpp"

namespace tilefft {

template <class Real>
class Stockham {
 public:
  using Complex = tile::complex<Real>;

  explicit Stockham(std::int64_t length);

  std::int64_t length() const { return length_; }
  std::vector<int> radices() const;

  /// Overwrites both buffers, each of `length()` values, and returns the one with the result.
  Complex* transform(Complex* data, Complex* spare) const;

 private:
  struct Stage {
    int radix;
    void (*run)(const Complex* in, Complex* out, const Complex* twiddles, std::int64_t groups,
                std::int64_t done);
  };

  std::int64_t length_;
  std::vector<Stage> stages_;
  /// For each stage and each s, the powers 1 to radix - 1.
  std::vector<Complex> twiddles_;
};

extern template class Stockham<float>;
extern template class Stockham<double>;

}  // namespace tilefft
