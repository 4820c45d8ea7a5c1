// Subtracts from each of some lines the trend that line/trend.hpp defines.
#pragma once

#include <array>
#include <vector>

#include "cpu/elements/elements.hpp"
#include "line/trend.hpp"

namespace tilefft::cpu_backend {

/// Lines that lie side by side are summed plainly, so they must be short.
inline constexpr long_index longest_column_trend = 48;

template <class Real>
class Detrender {
 public:
  /// One run of the arc, with a row for each line. `to` may be `from`. The taper multiplies what is
  /// left, and may be null.
  struct Stretch {
    Rows from;
    Rows to;
    Rows taper;
  };
  /// The head, and the wrapped run.
  using Stretches = std::array<Stretch, 2>;

  Detrender(const Arc& arc, int terms, int parts);

  /// On contiguous lines.
  void run(const Stretches& stretches, long_index lines) const;
  /// In place, on lines that lie side by side. There is a row for each index.
  void run_across(Rows rows, long_index lines) const {
    if (!rows_.empty()) kernels_.detrend_columns(rows, lines * parts_, rows_);
  }

 private:
  using Ramps = std::array<Ramp<Real>, 2>;

  Ramps fit(const Stretches& stretches, long_index line) const;
  bool dwarfs_signal(const Real* head, const Ramp<Real>& ramp) const;
  void subtract(const Stretches& stretches, long_index line, const Ramps& ramps, bool tapers) const;

  const ElementKernels<Real>& kernels_ = element_kernels<Real>();
  std::array<Run, 2> runs_;
  int run_count_;
  bool is_sloped_;
  int parts_;
  LineTrend<double> trend_;
  /// Empty for a long line.
  std::vector<TrendRow<Real>> rows_;
};

extern template class Detrender<float>;
extern template class Detrender<double>;

}  // namespace tilefft::cpu_backend
