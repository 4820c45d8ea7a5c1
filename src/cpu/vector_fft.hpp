// The forward FFT of a smooth length on a vector of lines, by decimation in time. The first stage
// reads in digit-reversed order, the middle ones work in place and the last writes in order, so
// the data needs no pass of its own to get in or out.
#pragma once

#include <vector>

#include "cpu/kernels.hpp"

namespace tilefft::cpu_backend {

/// A buffer or, with a stride, `width` interleaved neighbours in memory.
template <class Real>
struct Place {
  const void* first;
  std::ptrdiff_t stride = 0;
  /// A source in memory uses only `im`.
  Weights<Real> weights{};
};

template <class Real>
class VectorFft {
 public:
  VectorFft(std::int64_t length, const Kernels<Real>& kernels);

  /// In the order in which they run, and what they cost for each element.
  static std::vector<int> radices_of(std::int64_t length, const Kernels<Real>& kernels);
  static double cost_of(std::int64_t length, const Kernels<Real>& kernels);

  std::int64_t length() const { return length_; }
  const std::vector<int>& radices() const { return radices_; }

  /// In reals.
  std::size_t buffer_size() const { return 2 * kernels_->width * length_; }
  std::size_t work_size() const { return std::size_t{2} * kernels_->width * blocks_ * pitch_; }

  /// `from` and `to` may be the same.
  void transform(const Place<Real>& from, const Place<Real>& to, Real* work) const;

 private:
  const Kernels<Real>* kernels_;
  std::int64_t length_;
  std::vector<int> radices_;
  /// A long line is `blocks_` transforms, each finished while it is in cache, before the last
  /// stage. Their `pitch_` keeps that stage's points out of each other's cache sets.
  std::int64_t blocks_ = 1;
  std::int64_t pitch_;
  /// Of each stage, in one block.
  std::vector<std::int64_t> groups_;
  std::vector<std::int32_t> order_;
  std::vector<Real> twiddles_;
};

extern template class VectorFft<float>;
extern template class VectorFft<double>;

}  // namespace tilefft::cpu_backend
