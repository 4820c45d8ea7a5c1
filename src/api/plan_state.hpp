// What a plan is without its arrays, and the cache of those that the one-call functions share.
#pragma once

#include <mutex>

#include "runtime/backend.hpp"
#include "runtime/usual_operands.hpp"

namespace tilefft {

class PlanState {
 public:
  PlanState(const RunViews& views, const Options& options);

  /// The same from a cache, whatever the addresses of the job's arrays.
  static std::shared_ptr<const PlanState> cached(const RunViews& views, const Options& options);
  static Plan cached_plan(const RunViews& views, const Options& options) {
    return {cached(views, options), options};
  }

  const Problem& problem() const { return executor->problem(); }

  void run(const RunViews& views, const StepArrays& steps, Stream stream,
           const Scratch& scratch) const;

  Device device;
  std::unique_ptr<const Executor> executor;
  /// Set if the executor has a direct way.
  std::optional<UsualOperands> usual;

 private:
  /// Made when first needed, if the plan is run in place and `executor` cannot be.
  mutable std::unique_ptr<const Executor> in_place_executor_;
  mutable std::once_flag made_in_place_;
};

}  // namespace tilefft
