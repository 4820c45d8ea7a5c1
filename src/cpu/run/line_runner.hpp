// Runs a pass line by line. Threads share out the lines, or share each one.
#pragma once

#include <optional>

#include "cpu/run/line_pipeline.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class LineRunner final : public PassRunner {
 public:
  /// It walks along that axis of the batch.
  LineRunner(const Pass& pass, int axis);

  std::ptrdiff_t work_bytes(int workers) const override;
  std::string describe() const override { return pipeline_.describe(); }
  std::int64_t vectors_stored() const override { return pipeline_.vectors_stored(); }
  void run(const Problem& problem, const Launch& launch, Span items,
           const Work& work) const override;
  Shortcut shortcut() const override;
  Direct lone_line() const override;

 private:
  /// For threads that share each line.
  std::ptrdiff_t team_bytes(int team) const {
    return direct_ != nullptr ? direct_->work_bytes(team) : pipeline_.work_bytes(team);
  }
  void run_lines(const Lines& lines, const Work& work) const;

  int axis_;
  long_index line_count_;
  LinePipeline<Real> pipeline_;
  SinkWriter<Real> writer_;
  bool writes_in_place_;
  /// If it goes straight from the source to the sink.
  const LineFft<Real>* direct_;
  /// Of the source and the sink, if the batch is also one row that stays in cache.
  std::optional<std::pair<std::ptrdiff_t, std::ptrdiff_t>> row_strides_;
};

extern template class LineRunner<float>;
extern template class LineRunner<double>;

}  // namespace tilefft::cpu_backend
