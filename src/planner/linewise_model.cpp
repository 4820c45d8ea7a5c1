#include <cmath>
#include <cstdlib>

#include "planner/pass_model.hpp"

namespace tilefft {
namespace {

/// Passes that share a part of the array up to this size make one trip through memory together.
constexpr double cached_bytes = 1 << 20;
constexpr double uncached_slowdown = 1.7;
constexpr double work_per_byte = 0.7;

/// Of the least part of the array that holds whole lines of all the legs, and no gaps.
double values_spanned(std::span<const Leg> legs, const Dims& strides) {
  std::int64_t slowest = 0;
  for (const Leg& leg : legs) slowest = std::max(slowest, std::abs(strides[leg.axis]));
  double values = 1;
  for (int axis = 0; axis < strides.size(); ++axis) {
    if (std::abs(strides[axis]) <= slowest)
      values *= static_cast<double>(std::max(legs.front().before[axis], legs.back().after[axis]));
  }
  return values;
}

class LinewiseModel final : public PassModel {
  double cost_of(const Problem& problem, const LegGroup& group) const override {
    const bool is_cached =
        values_spanned(group.legs, problem.output.strides) * problem.complex_bytes() <=
        cached_bytes;
    if (group.legs.size() > 1 && !is_cached) return HUGE_VAL;
    return group.moved * (is_cached ? 1 : uncached_slowdown) + group.work * work_per_byte;
  }

  Route passes_of(const Problem& /*problem*/, const std::vector<Leg>& legs) const override {
    Route route;
    for (const Leg& leg : legs) route.push_back({leg});
    return route;
  }

  Route summing_passes(const Problem& /*problem*/, const Leg& leg) const override {
    return {{leg}};
  }
  bool sums_twins() const override { return false; }
  bool takes_bounds() const override { return false; }
};

}  // namespace

const PassModel& linewise_model() {
  static const LinewiseModel model;
  return model;
}

}  // namespace tilefft
