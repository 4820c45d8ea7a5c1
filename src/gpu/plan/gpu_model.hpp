// Which legs fit on a GPU's chip together, and what their pass costs.
#pragma once

#include "gpu/plan/hardware.hpp"
#include "planner/pass_model.hpp"

namespace tilefft {

class GpuModel final : public PassModel {
 public:
  explicit GpuModel(const Hardware& hardware) : hardware_(hardware) {}

  double cost_of(const Problem& problem, const LegGroup& group) const override;
  Route passes_of(const Problem& problem, const std::vector<Leg>& legs) const override;
  bool can_sum(const Problem& problem, const LineForm& form) const override;
  bool sums_twins() const override { return true; }

 private:
  Hardware hardware_;
};

}  // namespace tilefft
