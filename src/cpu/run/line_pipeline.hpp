// Takes a few lines of a pass from its source to its results, with SIMD within the line. A plain,
// contiguous side is used where it lies, and any other goes through working space.
#pragma once

#include "cpu/fft/line_fft.hpp"
#include "cpu/run/pass_runner.hpp"
#include "cpu/run/sides.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class LinePipeline {
 public:
  /// For lines that come along that axis of the pass's batch, or of its terms.
  LinePipeline(const Pass& pass, const BatchAxis& row);

  const LineTask& task() const { return tasks_.last(); }
  std::string describe() const { return fft_ ? fft_->describe() : "a copy"; }
  std::int64_t vectors_stored() const {
    return fft_ ? (second_fft_ ? 2 : 1) * fft_->vectors_stored() : 0;
  }

  long_index line_count() const { return line_count_; }
  /// The most lines in one call.
  long_index together() const { return together_; }
  /// Of a line in working space, and of all that come together.
  std::ptrdiff_t line_bytes() const { return line_bytes_; }
  std::ptrdiff_t values_bytes() const { return aligned(together_ * line_bytes_); }
  /// For threads that share each line. The values come first.
  std::ptrdiff_t work_bytes(int workers) const;
  /// They do that if a line each would leave many idle, or take much memory.
  bool shares_lines(int workers) const;

  /// The transform that does all the work on the source where it lies, or null.
  const LineFft<Real>* bare_fft() const {
    return reads_in_place_ && !second_fft_ ? fft_.get() : nullptr;
  }
  /// Whether the results are the sink's elements and no others, from its first on.
  bool gives_only_output() const;

  /// From the source or the second input to the results, which may be the values of `work`.
  void transform(const Lines& lines, int operand, Rows results, const Work& work) const;
  /// Adds the square of each real of the results.
  void add_squares(const Lines& lines, Rows sums, const Work& work) const;

 private:
  Grid grid_of(Rows rows, Domain domain) const {
    return {rows.first, rows.stride, own_format<Real>(parts_of(domain)).bytes()};
  }
  /// Where the lines' elements lie side by side: in the source, or in the values of `work`.
  Rows read(const Lines& lines, int operand, const Work& work) const;

  LineTasks tasks_;
  SourceReader<Real> reader_;
  std::ptrdiff_t line_bytes_;
  long_index line_count_;
  long_index together_;
  bool reads_in_place_;
  /// Null for a pass that only sums.
  std::unique_ptr<LineFft<Real>> fft_;
  std::optional<FilterProduct<Real>> filter_;
  std::unique_ptr<LineFft<Real>> second_fft_;
};

extern template class LinePipeline<float>;
extern template class LinePipeline<double>;

}  // namespace tilefft::cpu_backend
