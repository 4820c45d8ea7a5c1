// Runs a pass a tile of lines at a time. Threads share out the tiles.
#pragma once

#include <optional>

#include "cpu/run/column_pipeline.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class ColumnRunner final : public PassRunner {
 public:
  /// The lanes are neighbours along that axis of the batch, from up to `rows` of its rows.
  ColumnRunner(const Pass& pass, int axis, long_index rows);

  std::ptrdiff_t work_bytes(int workers) const override {
    return workers * pipeline_.work_bytes(1);
  }
  std::string describe() const override { return pipeline_.describe(); }
  std::int64_t vectors_stored() const override { return pipeline_.vectors_stored(); }
  void run(const Problem& problem, const Launch& launch, Span items,
           const Work& work) const override;
  Shortcut shortcut() const override;

 private:
  /// A pass that is one bare tile.
  struct LoneTile {
    std::ptrdiff_t source_stride;
    std::ptrdiff_t sink_stride;
    long_index count;
  };

  void run_lines(const Lines& lines, const Work& work) const;

  int axis_;
  ColumnPipeline<Real> pipeline_;
  SinkWriter<Real> writer_;
  bool writes_in_place_;
  bool source_is_cached_;
  bool sink_is_cached_;
  Pace pace_;
  std::optional<LoneTile> lone_;
};

extern template class ColumnRunner<float>;
extern template class ColumnRunner<double>;

}  // namespace tilefft::cpu_backend
