// Runs a pass that adds up the results of many lines, which are never stored.
#pragma once

#include "cpu/run/line_pipeline.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class SumRunner final : public PassRunner {
 public:
  explicit SumRunner(const Pass& pass) : pipeline_(pass) {}

  std::ptrdiff_t work_bytes(int workers) const override {
    return teams_of(workers) * own_bytes(team_of(workers));
  }
  std::string describe() const override { return pipeline_.fft().describe(); }
  /// It looks ahead by itself.
  std::int64_t vectors_stored() const override { return 0; }
  /// Such a pass is not sliced, so it takes all its items.
  void run(const Problem& problem, const Launch& launch, Span items,
           const Work& work) const override;

 private:
  using Complex = tile::complex<Real>;

  /// The threads that share a line, and how many such teams work.
  int team_of(int workers) const { return pipeline_.shares_lines(workers) ? workers : 1; }
  int teams_of(int workers) const {
    return static_cast<int>(
        std::clamp<long_index>(pipeline_.line_count(), 1, workers / team_of(workers)));
  }
  /// The totals, the sums since they were settled and a second input's results. The pipeline's
  /// space follows.
  std::ptrdiff_t sums_bytes() const {
    return (2 + (pipeline_.form().sum.crossed ? pipeline_.together() : 0)) * pipeline_.line_bytes();
  }
  std::ptrdiff_t own_bytes(int team) const { return sums_bytes() + pipeline_.work_bytes(team); }

  /// Leaves the totals at the start of `work`.
  void sum_terms(Lines<Real> lines, Span terms, const Work& work) const;
  void add_terms(const Lines<Real>& lines, Complex* sums, Rows seconds, const Work& work) const;

  LinePipeline<Real> pipeline_;
};

extern template class SumRunner<float>;
extern template class SumRunner<double>;

}  // namespace tilefft::cpu_backend
