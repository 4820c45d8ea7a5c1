// Which legs fit on a GPU's chip together, and what their pass costs.
#pragma once

#include "gpu/plan/hardware.hpp"
#include "planner/pass_model.hpp"

namespace tilefft {

class GpuModel final : public PassModel {
 public:
  /// A kernel that takes any length runs one leg, and sums only points.
  explicit GpuModel(const Hardware& hardware, bool takes_any_length = false)
      : hardware_(hardware), takes_any_length_(takes_any_length) {}

  double cost_of(const Problem& problem, const LegGroup& group) const override;
  Route passes_of(const Problem& problem, const std::vector<Leg>& legs) const override;
  Route summing_passes(const Problem& problem, const Leg& leg) const override;
  bool sums_twins() const override { return true; }
  bool takes_bounds() const override { return true; }

 private:
  Hardware hardware_;
  bool takes_any_length_;
};

}  // namespace tilefft
