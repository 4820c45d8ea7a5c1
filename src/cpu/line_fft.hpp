// The forward FFT of any length in O(N log N): of one contiguous line, or of a vector of lines.
// A length with a large prime factor is a convolution with a chirp (see planner/chirp.hpp).
#pragma once

#include "cpu/split_fft.hpp"

namespace tilefft::cpu_backend {

/// The length itself if it has butterflies, and otherwise the best for a convolution.
std::int64_t smooth_length_for(std::int64_t length);

template <class Real>
class LineFft {
 public:
  explicit LineFft(std::int64_t length);

  /// In reals.
  std::size_t work_size(int workers) const { return padded_size() + smooth_.work_size(workers); }

  /// As `SplitFft::transform`.
  void transform(const Real* in, Real sign, Real* out, Weights<Real> weights, Real* work,
                 int workers) const;

  std::string describe() const;

 private:
  std::size_t padded_size() const {
    return chirp_tables_.empty() ? 0 : aligned<Real>(2 * smooth_.length());
  }

  SplitFft<Real> smooth_;
  std::int64_t length_;
  /// Empty for a smooth length.
  std::vector<tile::complex<Real>> chirp_tables_;
};

template <class Real>
class GroupFft {
 public:
  GroupFft(std::int64_t length, const Kernels<Real>& kernels);

  bool is_smooth() const { return chirp_tables_.empty(); }
  /// The elements that a buffer must have room for.
  std::int64_t buffer_length() const { return smooth_.length(); }
  std::size_t work_size() const { return smooth_.work_size(); }

  /// As `VectorFft::transform`. Unless the length is smooth, both places are the same buffer.
  void transform(const Place<Real>& from, const Place<Real>& to, Real* work) const;

  std::string describe() const;

 private:
  const Kernels<Real>* kernels_;
  VectorFft<Real> smooth_;
  std::int64_t length_;
  std::vector<tile::complex<Real>> chirp_tables_;
};

extern template class LineFft<float>;
extern template class LineFft<double>;
extern template class GroupFft<float>;
extern template class GroupFft<double>;

}  // namespace tilefft::cpu_backend
