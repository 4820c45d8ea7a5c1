// Runs a pass that adds up the results of many lines, which are never stored.
//
// The lines that come together are either terms of one sum, or the same term of several sums that
// lie side by side, such as the channels of a recording.
#pragma once

#include <memory>

#include "cpu/run/pipeline.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class SumRunner final : public PassRunner {
 public:
  /// The pipeline's lines come along that axis of the batch if they are `side_by_side`, and
  /// otherwise of the terms.
  SumRunner(const Pass& pass, std::unique_ptr<Pipeline<Real>> pipeline, bool side_by_side,
            int axis);

  std::ptrdiff_t work_bytes(int workers) const override {
    return teams_of(workers) * own_bytes(team_of(workers));
  }
  std::string describe() const override { return pipeline_->describe(); }
  /// It looks ahead by itself.
  std::int64_t vectors_stored() const override { return 0; }
  /// Such a pass is not sliced, so it takes all its items.
  void run(const Problem& problem, const Launch& launch, Span items,
           const Work& work) const override;

 private:
  using Map = typename ElementKernels<Real>::Map;

  /// The threads that share a line, and how many such teams work.
  int team_of(int workers) const { return pipeline_->shares_lines(workers) ? workers : 1; }
  int teams_of(int workers) const {
    return static_cast<int>(std::clamp<long_index>(line_count_, 1, workers / team_of(workers)));
  }
  /// The totals, the sums since they were settled, and the pipeline's space for each input.
  std::ptrdiff_t own_bytes(int team) const {
    return 2 * totals_bytes_ + (form_.sum.crossed ? 2 : 1) * pipeline_->work_bytes(team);
  }
  /// The squares of the two parts are summed apart, which needs no shuffles.
  bool sums_squares() const { return form_.sum.quadratic && !form_.sum.crossed; }

  /// A row for each accumulator, of values with that many `parts`.
  Grid accumulators_at(char* space, int parts, bool across) const;
  /// Runs a kernel on the results of some lines, in grids that lie as the pipeline's.
  void map(Map kernel, int unit, const Grid& from, const Grid& to, long_index lines,
           const Grid& other = {}) const;

  /// Leaves the totals of `items` at the start of `work`.
  void sum_terms(const Lines& items, Span terms, const Work& work) const;
  void add_terms(const Lines& lines, const Grid& sums, const Work& work) const;
  /// Of the terms that come next.
  Lookahead::Region source_after(const Lines& lines, const Lines& terms, long_index left) const;
  /// Joins the totals at the start of `space` to those of the launches before.
  void carry(const Lines& items, char* space) const;
  void write(const Lines& items, char* space, int workers) const;

  const ElementKernels<Real>& kernels_ = element_kernels<Real>();
  LineForm form_;
  std::unique_ptr<Pipeline<Real>> pipeline_;
  bool is_side_by_side_;
  bool is_across_;
  int axis_;
  long_index line_count_;
  /// Of the pipeline's results, and of their sums.
  int result_parts_;
  int parts_;
  /// The results that are needed of a line, and those that it has.
  long_index results_;
  long_index bins_;
  Transfer<Real> term_;
  /// Between accumulators that lie in different ways.
  Transfer<Real> copy_;
  SinkWriter<Real> writer_;
  /// Terms of one sum have one each if they are lanes, or too short to fill vectors alone.
  long_index accumulators_;
  std::ptrdiff_t totals_bytes_;
};

extern template class SumRunner<float>;
extern template class SumRunner<double>;

}  // namespace tilefft::cpu_backend
