// The forward FFT of one contiguous line of a smooth length, with SIMD within the line.
//
// The line is a matrix of N1 rows and N2 columns. Its columns are transformed a vector at a time,
// then twiddled and transposed into a middle array, whose columns give the result's. Each part is
// about the root of the line, so it stays in cache however long the line is. A last vector that
// would be short overlaps the one before it.
#pragma once

#include <optional>
#include <string>

#include "cpu/thread_pool.hpp"
#include "cpu/vector_fft.hpp"
#include "cpu/work.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class SplitFft {
 public:
  explicit SplitFft(std::int64_t length);

  /// For each element, in the units of `VectorFft::cost_of`.
  static double cost_of(std::int64_t length) { return choose(length).cost; }

  std::int64_t length() const { return first_.length() * (second_ ? second_->length() : 1); }
  std::string describe() const;

  /// In reals.
  std::size_t work_size(int workers) const { return middle_size() + workers * own_size(); }

  /// Of interleaved values, which may be the same. `sign` multiplies the input's imaginary parts.
  void transform(const Real* in, Real sign, Real* out, Weights<Real> weights, Real* work,
                 int workers) const;

 private:
  struct Choice {
    const Kernels<Real>* kernels;
    std::int64_t rows;
    std::int64_t columns;
    double cost;
  };
  static Choice choose(std::int64_t length);
  explicit SplitFft(const Choice& choice);

  std::int64_t vectors_in(std::int64_t count) const {
    return (count + kernels_->width - 1) / kernels_->width;
  }
  std::int64_t start_of(std::int64_t vector, std::int64_t count) const {
    return std::min(vector * kernels_->width, count - kernels_->width);
  }
  /// Buffers are an odd number of elements apart, which keeps them out of each other's cache sets.
  std::size_t pitch_of(const VectorFft<Real>& fft) const {
    return std::size_t{2} * kernels_->width * (fft.length() | 1);
  }
  std::size_t middle_size() const;
  std::size_t own_size() const;

  /// Calls `visit(vector, lines)` for runs of up to `groups_` vectors that lie side by side.
  template <class Visit>
  void for_each_run(Span vectors, const Real* first, std::int64_t count, const Visit& visit) const;
  void transform_columns(Span vectors, const Real* in, Real sign, Real* middle, Real* own) const;
  void transform_middle(Span vectors, Real* middle, Real* out, Weights<Real> weights,
                        Real* own) const;

  const Kernels<Real>* kernels_;
  VectorFft<Real> first_;
  std::optional<VectorFft<Real>> second_;
  /// A line that outgrows the cache moves this many vectors at once, to take long runs of memory.
  int groups_ = 1;
  /// A buffer for each vector of columns or, for a longer line, the first and a factor for the
  /// others.
  std::vector<Real> twiddles_;
  std::vector<Real> factors_;
};

extern template class SplitFft<float>;
extern template class SplitFft<double>;

}  // namespace tilefft::cpu_backend
