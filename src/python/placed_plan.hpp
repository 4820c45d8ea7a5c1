// A plan that remembers its layouts, so that a run passes only addresses.
#pragma once

#include <span>

#include "python/bindings.hpp"

namespace tilefft::python {

struct JobLayouts {
  View input;
  std::optional<View> second;
  View output;
  Options options;
};

class PlacedPlan {
 public:
  explicit PlacedPlan(JobLayouts job);

  const Plan& plan() const { return plan_; }

  /// `addresses` has one for each step that multiplies, then the filter's or the second input's,
  /// and then perhaps one for each callback.
  void run(std::uintptr_t source, std::uintptr_t sink, std::uintptr_t stream,
           std::uintptr_t scratch, std::span<const std::uintptr_t> addresses) const;

 private:
  JobLayouts job_;
  Plan plan_;
};

inline JobLayouts layouts_of(const HeldView& input, const HeldView& output, const Options& options,
                             const HeldView* second) {
  return {input.view, second == nullptr ? std::nullopt : std::optional(second->view), output.view,
          options};
}

}  // namespace tilefft::python
