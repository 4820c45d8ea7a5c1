// Runs a pass that adds up the results of many lines, which are never stored.
//
// The lines that come together are either terms of one sum, or the same term of several sums that
// lie side by side, such as the channels of a recording.
#pragma once

#include "cpu/run/line_pipeline.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class SumRunner final : public PassRunner {
 public:
  explicit SumRunner(const Pass& pass);

  std::ptrdiff_t work_bytes(int workers) const override {
    return teams_of(workers) * own_bytes(team_of(workers));
  }
  std::string describe() const override { return pipeline_.describe(); }
  /// It looks ahead by itself.
  std::int64_t vectors_stored() const override { return 0; }
  /// Such a pass is not sliced, so it takes all its items.
  void run(const Problem& problem, const Launch& launch, Span items,
           const Work& work) const override;

 private:
  /// Which lines come together.
  struct Course {
    bool is_side_by_side;
    /// Those to walk along.
    int item_axis;
    int term_axis;
    /// With no transform to do, many terms of those sums come in one call.
    bool takes_runs = false;
  };
  static Course course_of(const Pass& pass);

  /// The threads that share a line, and how many such teams work.
  int team_of(int workers) const { return pipeline_.shares_lines(workers) ? workers : 1; }
  int teams_of(int workers) const {
    return static_cast<int>(
        std::clamp<long_index>(pipeline_.line_count(), 1, workers / team_of(workers)));
  }
  /// The totals, the sums since they were settled and a second input's results. The pipeline's
  /// space follows.
  std::ptrdiff_t sums_bytes() const {
    return 2 * totals_bytes_ + (form_.sum.crossed ? pipeline_.values_bytes() : 0);
  }
  std::ptrdiff_t own_bytes(int team) const { return sums_bytes() + pipeline_.work_bytes(team); }
  /// The squares of the two parts are summed apart, which needs no shuffles.
  bool sums_squares() const {
    return form_.sum.quadratic && !form_.sum.crossed && !course_.takes_runs;
  }

  /// Leaves the totals of `items` at the start of `work`.
  void sum_terms(const Lines& items, Span terms, const Work& work) const;
  void add_terms(const Lines& lines, Rows sums, const Work& work) const;
  /// Of the terms that come next.
  Lookahead::Region source_after(const Lines& lines, const Lines& terms, long_index left) const;
  /// Joins the totals to those of the launches before.
  void carry(const Lines& items, Rows totals) const;
  void write(const Lines& items, Rows totals, int workers) const;

  const ElementKernels<Real>& kernels_ = element_kernels<Real>();
  LineForm form_;
  Course course_;
  LinePipeline<Real> pipeline_;
  /// Of the pipeline's results, and of their sums.
  int result_parts_;
  int parts_;
  Transfer<Real> term_;
  SinkWriter<Real> writer_;
  /// Short terms of one sum each have an accumulator, so that vectors can run across them.
  long_index accumulators_;
  std::ptrdiff_t accumulator_bytes_;
  std::ptrdiff_t totals_bytes_;
};

extern template class SumRunner<float>;
extern template class SumRunner<double>;

}  // namespace tilefft::cpu_backend
