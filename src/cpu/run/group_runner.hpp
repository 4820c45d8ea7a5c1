// Runs a pass with SIMD across lines, one to a lane, a tile of them at a time. That reads a strided
// axis in whole cache lines, and fills vectors whatever the length. It multiplies the working set,
// so long lines go another way.
#pragma once

#include <optional>

#include "cpu/fft/column_transform.hpp"
#include "cpu/run/pass_runner.hpp"
#include "cpu/run/sides.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class GroupRunner final : public PassRunner {
 public:
  /// The lanes are neighbours along that axis of the batch.
  GroupRunner(const Pass& pass, int axis);

  std::ptrdiff_t work_bytes(int workers) const override { return workers * own_bytes_; }
  std::string describe() const override;
  std::int64_t vectors_stored() const override {
    return (second_ ? 2 : 1) * first_.vectors_stored();
  }
  void run(const Problem& problem, const Launch& launch, Span items,
           const Work& work) const override;
  Shortcut shortcut() const override;

 private:
  ColumnTransform<Real> make_transform(const Pass& pass, const LineTask& task) const;

  /// Where a side lies in working space. Reals have rows of their own, after the tile.
  Grid own_grid(Domain domain, char* space) const;
  void run_lines(const Lines& lines, const Work& work) const;
  /// From the source to the sink, where both lie.
  void run_bare(Rows source, Rows sink, long_index count, const Work& work) const;

  LineTasks tasks_;
  int axis_;
  const Kernels<Real>& kernels_;
  SourceReader<Real> reader_;
  SinkWriter<Real> writer_;
  bool is_cached_;
  Pace pace_;
  ColumnTransform<Real> first_;
  std::optional<FilterProduct<Real>> filter_;
  std::optional<ColumnTransform<Real>> second_;
  /// Whether the transform can work on the source, and on the sink, where they lie.
  bool reads_;
  bool writes_;
  std::ptrdiff_t row_bytes_;
  std::ptrdiff_t real_row_bytes_;
  std::ptrdiff_t tile_bytes_;
  /// Of the tile and the reals.
  std::ptrdiff_t rows_bytes_;
  std::ptrdiff_t own_bytes_;

  /// A pass that is one bare tile.
  struct LoneTile {
    std::ptrdiff_t source_stride;
    std::ptrdiff_t sink_stride;
    long_index count;
  };
  std::optional<LoneTile> lone_;
};

extern template class GroupRunner<float>;
extern template class GroupRunner<double>;

}  // namespace tilefft::cpu_backend
