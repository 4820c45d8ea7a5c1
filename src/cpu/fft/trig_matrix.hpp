// A short DCT or DST by its definition, which takes less time than the moves around an FFT.
#pragma once

#include "cpu/elements/elements.hpp"
#include "cpu/fft/work.hpp"
#include "cpu/plan/line_task.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class TrigMatrix {
 public:
  /// Whether that is the quicker way.
  static bool suits(const LineTask& task);

  explicit TrigMatrix(const LineTask& task);

  /// Of `count` rows that are lines, and of `count` columns. `to` may be `from`.
  void multiply_lines(Rows from, Rows to, std::int64_t count) const {
    kernels_.multiply_lines({entries_.from(0), length_}, from, to, count);
  }
  void multiply_columns(Rows from, Rows to, std::int64_t count, const Blocks& blocks = {}) const {
    kernels_.multiply_columns({entries_.from(0), length_}, from, to, count, blocks);
  }

 private:
  const ElementKernels<Real>& kernels_ = element_kernels<Real>();
  std::int64_t length_;
  Table<Real> entries_;
};

extern template class TrigMatrix<float>;
extern template class TrigMatrix<double>;

}  // namespace tilefft::cpu_backend
