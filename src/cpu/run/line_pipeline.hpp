// The pipeline with SIMD within the line. A plain, contiguous source is read where it lies, and any
// other goes through working space.
#pragma once

#include "cpu/fft/line_fft.hpp"
#include "cpu/run/pipeline.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class LinePipeline final : public Pipeline<Real> {
 public:
  /// For lines that come along that axis of the pass's batch, or of its terms.
  LinePipeline(const Pass& pass, const BatchAxis& row);

  std::string describe() const override { return fft_->describe(); }
  std::int64_t vectors_stored() const override {
    return (second_fft_ ? 2 : 1) * fft_->vectors_stored();
  }
  Pace pace() const override { return {together_}; }

  std::ptrdiff_t work_bytes(int workers) const override;
  /// They do that if a line each would leave many idle, or take much memory.
  bool shares_lines(int workers) const override;

  /// The transform that does all the work on the source where it lies, or null.
  const LineFft<Real>* bare_fft() const {
    return reads_in_place_ && !second_fft_ ? fft_.get() : nullptr;
  }
  /// Whether the results are the sink's elements and no others, from its first on.
  bool gives_only_output() const;

  void transform(const Lines& lines, int operand, Rows results, const Work& work) const;
  Grid results(const Lines& lines, int operand, const Work& work) const override;
  bool add_squares(const Lines& lines, Rows sums, const Work& work) const override;

 private:
  /// The lines' values come first in working space.
  Grid values_in(const Work& work, Domain domain) const {
    return {work.space, line_bytes_, own_format<Real>(parts_of(domain)).bytes()};
  }
  std::ptrdiff_t values_bytes() const { return aligned(together_ * line_bytes_); }
  /// Where the lines' elements lie side by side: in the source, or in the values.
  Rows read(const Lines& lines, int operand, const Work& work) const;

  std::ptrdiff_t line_bytes_;
  long_index line_count_;
  long_index together_;
  bool reads_in_place_;
  std::unique_ptr<LineFft<Real>> fft_;
  std::unique_ptr<LineFft<Real>> second_fft_;
};

extern template class LinePipeline<float>;
extern template class LinePipeline<double>;

}  // namespace tilefft::cpu_backend
