#include "cpu/fft/trig_matrix.hpp"

#include <numbers>

#include "line/tables/factorize.hpp"

namespace tilefft::cpu_backend {

template <class Real>
bool TrigMatrix<Real>::suits(const LineTask& task) {
  const Trig& trig = task.trig;
  if (trig.type == 0) return false;
  // How many times the work of a smooth real FFT of this length the other way takes.
  const long_index fft = trig.fft_length(task.length);
  const int effort = (trig.type == 1 || fft % 2 == 1 ? 2 : 1) * (rough_part(fft) > 1 ? 2 : 1);
  const long_index longest = (sizeof(Real) == 4 ? 32 : 24) * effort;
  return task.length <= std::min<long_index>(longest, max_matrix_length);
}

// Element n gives result k twice the cosine or sine of pi (2 n + a) (2 k + b) / (4 span). Those at
// which a factor is 0 or 2 span are their own mirror images, and count once.
template <class Real>
TrigMatrix<Real>::TrigMatrix(const LineTask& task)
    : length_(task.length), entries_((length_ + matrix_block) * length_ / 2 + 1) {
  const Trig& trig = task.trig;
  const int whole = trig.sine ? 2 : 0;
  const int a = trig.type % 2 == 0 ? 1 : whole;
  const int b = trig.type > 2 ? 1 : whole;
  const std::int64_t span = trig.type == 1 ? trig.fft_length(length_) / 2 : length_;
  const double edge = trig.orthogonal ? std::numbers::sqrt2 : 1;
  const std::int64_t pitch = (length_ + matrix_block - 1) / matrix_block * matrix_block;
  const Roots roots(8 * span);
  for (std::int64_t n = 0; n < length_; ++n) {
    for (std::int64_t k = 0; k < length_; ++k) {
      const auto root = roots.at<double>((2 * n + a) * (2 * k + b) % (8 * span));
      const double weight =
          ((2 * n + a) % (2 * span) == 0 ? edge : 2) / ((2 * k + b) % (2 * span) == 0 ? edge : 1);
      entries_.reals()[n * pitch + k] =
          static_cast<Real>((trig.sine ? -root.im : root.re) * weight * task.factors.write_real);
    }
  }
}

template class TrigMatrix<float>;
template class TrigMatrix<double>;

}  // namespace tilefft::cpu_backend
