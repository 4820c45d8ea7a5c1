// Takes a few lines of a pass from its source to its sink, with SIMD within the line. A contiguous
// side is used where it lies, and any other goes through working space.
#pragma once

#include "cpu/run/pass_runner.hpp"

namespace tilefft::cpu_backend {

/// The squares of the two parts are summed apart, which needs no shuffles.
inline bool sums_squares(const LineForm& form) { return form.sum.quadratic && !form.sum.crossed; }

template <class Real>
class LinePipeline {
 public:
  explicit LinePipeline(const Pass& pass);

  const LineForm& form() const { return sides_.form(); }
  const LineSides<Real>& sides() const { return sides_; }
  const LineFft<Real>& fft() const { return *fft_; }
  std::int64_t vectors_stored() const { return (second_fft_ ? 2 : 1) * fft_->vectors_stored(); }

  /// Of the pass that it was made for.
  long_index line_count() const { return line_count_; }
  /// The most lines in one call, unless it `is_direct`.
  long_index together() const { return together_; }
  /// Of a line's results, in working space.
  std::ptrdiff_t line_bytes() const { return line_bytes_; }
  /// For threads that share each line.
  std::ptrdiff_t work_bytes(int workers) const;
  /// They do that if a line each would leave many idle, or take much memory.
  bool shares_lines(int workers) const;

  bool needs_arguments() const {
    return source_ == Way::general || sink_ == Way::general || form().source.is_stepped() ||
           form().filtered;
  }
  /// Whether `transform_unfiltered` can go from the source to the sink, and whether `fft()` can.
  bool is_in_place() const {
    return source_ == Way::in_place && sink_ == Way::in_place && !form().filtered;
  }
  bool is_direct() const { return is_in_place() && (!form().halves() || is_real_); }

  void run(const Lines<Real>& lines, const Work& work) const;
  /// From the source or the second input to the results, which may be at the start of `work`.
  void transform(const Lines<Real>& lines, int operand, Rows results, const Work& work) const;
  void transform_unfiltered(Rows in, Rows results, long_index count, const Work& work) const;
  /// Adds the square of each real of the results.
  void add_squares(const Lines<Real>& lines, Real* sums, const Work& work) const;

 private:
  /// How a side meets the core.
  enum class Way { in_place, copied, general };

  std::ptrdiff_t values_bytes() const { return together_ * line_bytes_; }
  Fold<Real> fold() const { return {form().core_length(), &sides_.roots()->re}; }
  /// Takes whole real lines without pairs and folds, where that is quicker.
  void try_real_fft(const Pass& pass, long_index lines, Real norm);

  /// Where the lines' elements lie side by side: in the source, or at the start of `work`.
  Rows read(const Lines<Real>& lines, int operand, const Work& work) const;
  void copy_in(const Lines<Real>& lines, long_index line, int operand, Real* values) const;
  Rows unfold(Rows in, long_index count, const Work& work) const;
  void filter(const Lines<Real>& lines, long_index line, Real* values) const;
  void copy_out(Rows results, Rows sink, long_index count) const;

  LineSides<Real> sides_;
  const Kernels<Real>& kernels_;
  Way source_;
  Way sink_;
  Real read_sign_;
  Weights<Real> fold_weights_;
  std::ptrdiff_t line_bytes_;
  /// Those that a fold makes.
  long_index bins_;
  long_index line_count_;
  long_index together_;
  /// Whether `fft_` goes between a line of reals and its bins.
  bool is_real_ = false;
  std::unique_ptr<LineFft<Real>> fft_;
  std::unique_ptr<LineFft<Real>> second_fft_;
};

extern template class LinePipeline<float>;
extern template class LinePipeline<double>;

}  // namespace tilefft::cpu_backend
