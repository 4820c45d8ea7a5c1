// A plan that remembers its layouts, so that a run passes only addresses.
#pragma once

#include <span>
#include <variant>

#include "python/bindings.hpp"

namespace tilefft::python {

struct JobLayouts {
  View input;
  std::optional<View> second;
  View output;
  Options options;
  std::optional<Frames> frames;
};

/// Takes an address from the front of `addresses` for each step that multiplies, and then one for
/// the filter.
Arrays placed_arrays(const std::vector<Step>& load, const std::vector<Step>& store,
                     const std::optional<View>& filter, std::span<const std::uintptr_t>& addresses);

class PlacedPlan {
 public:
  explicit PlacedPlan(JobLayouts job);

  /// It must have no frames.
  const Plan& plan() const { return std::get<Plan>(plan_); }
  std::size_t scratch_bytes() const {
    return std::visit([](const auto& own) { return own.scratch_bytes(); }, plan_);
  }
  std::size_t table_bytes() const {
    return std::visit([](const auto& own) { return own.table_bytes(); }, plan_);
  }

  /// `addresses` has one for each step that multiplies, then that of the filter, the weights or the
  /// second input, and then perhaps one for each callback.
  void run(std::uintptr_t source, std::uintptr_t sink, std::uintptr_t stream,
           std::uintptr_t scratch, std::span<const std::uintptr_t> addresses) const;

 private:
  JobLayouts job_;
  std::variant<Plan, FramePlan> plan_;
};

inline JobLayouts layouts_of(const HeldView& input, const HeldView& output, const Options& options,
                             const HeldView* second, const std::optional<Frames>& frames) {
  return {input.view, second == nullptr ? std::nullopt : std::optional(second->view), output.view,
          options, frames};
}

}  // namespace tilefft::python
