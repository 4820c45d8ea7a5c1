// Subtracts from each of some contiguous lines the trend that line/trend.hpp defines.
#pragma once

#include <array>

#include "cpu/elements/elements.hpp"
#include "line/trend.hpp"

namespace tilefft::cpu_backend {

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

  void run(const Stretches& stretches, long_index lines) const;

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
};

extern template class Detrender<float>;
extern template class Detrender<double>;

}  // namespace tilefft::cpu_backend
