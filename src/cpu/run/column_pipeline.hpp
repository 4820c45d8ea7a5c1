// The pipeline with SIMD across lines, one to a lane, a tile of them at a time. That reads a
// strided axis in whole cache lines, and fills vectors whatever the length. It multiplies the
// working set, so long lines go another way.
#pragma once

#include "cpu/fft/column_transform.hpp"
#include "cpu/run/pipeline.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class ColumnPipeline final : public Pipeline<Real> {
 public:
  /// The lanes are neighbours along that axis of the pass's batch, or of its terms, from up to
  /// `rows` of its rows.
  ColumnPipeline(const Pass& pass, const BatchAxis& row, long_index rows);

  std::string describe() const override;
  std::int64_t vectors_stored() const override {
    return (second_ ? 2 : 1) * first_.vectors_stored();
  }
  Pace pace() const override { return pace_; }
  std::ptrdiff_t work_bytes(int /*workers*/) const override { return own_bytes_; }

  /// Whether it can work on the source, and on a plain sink, where they lie.
  bool reads_in_place() const { return reads_; }
  bool can_write_in_place() const { return writes_; }
  /// With fewer lines it can do neither.
  long_index fewest_lines() const { return kernels_.width; }
  const TrigMatrix<Real>* matrix() const { return first_.matrix(); }

  /// From rows of the source to rows of the sink, with no filter.
  void transform_bare(Rows source, Rows sink, long_index count, const Work& work) const;
  void transform_to_sink(const Lines& lines, const Work& work) const;
  Grid results(const Lines& lines, int operand, const Work& work) const override;

 private:
  ColumnTransform<Real> make_transform(const Pass& pass, const LineTask& task) const;
  /// Where a side lies in working space. Reals have rows of their own, after the tile.
  Grid own_grid(Domain domain, char* space) const;
  void transform(const Lines& lines, int operand, const Side& to, const Work& work) const;

  const Kernels<Real>& kernels_;
  Pace pace_;
  ColumnTransform<Real> first_;
  std::optional<ColumnTransform<Real>> second_;
  bool reads_;
  bool writes_;
  std::ptrdiff_t row_bytes_;
  std::ptrdiff_t real_row_bytes_;
  std::ptrdiff_t tile_bytes_;
  /// Of the tile and the reals.
  std::ptrdiff_t rows_bytes_;
  std::ptrdiff_t own_bytes_;
};

extern template class ColumnPipeline<float>;
extern template class ColumnPipeline<double>;

}  // namespace tilefft::cpu_backend
