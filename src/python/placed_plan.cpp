#include "python/placed_plan.hpp"

#include <utility>

namespace tilefft::python {

namespace {

std::variant<Plan, FramePlan> plan_of(const JobLayouts& job) {
  if (job.frames) return FramePlan(job.input, job.output, job.options, *job.frames);
  if (job.second) return Plan(job.input, *job.second, job.output, job.options);
  return Plan(job.input, job.output, job.options);
}

/// 0 once there are none.
std::uintptr_t take(std::span<const std::uintptr_t>& addresses) {
  return addresses.empty() ? 0 : std::exchange(addresses, addresses.subspan(1))[0];
}

}  // namespace

Arrays placed_arrays(const std::vector<Step>& load, const std::vector<Step>& store,
                     const std::optional<View>& filter,
                     std::span<const std::uintptr_t>& addresses) {
  Arrays arrays;
  for (const auto& [steps, views] : {std::pair{&load, &arrays.load}, {&store, &arrays.store}}) {
    for (const Step& step : *steps) {
      if (step.type == Step::Type::multiply) views->push_back(placed(step.array, take(addresses)));
    }
  }
  if (filter) arrays.filter = placed(*filter, take(addresses));
  return arrays;
}

PlacedPlan::PlacedPlan(JobLayouts job) : job_(std::move(job)), plan_(plan_of(job_)) {}

void PlacedPlan::run(std::uintptr_t source, std::uintptr_t sink, std::uintptr_t stream,
                     std::uintptr_t scratch, std::span<const std::uintptr_t> addresses) const {
  const View input = placed(job_.input, source);
  const View output = placed(job_.output, sink);
  const Scratch room{to_pointer(scratch), scratch_bytes()};
  if (addresses.empty() && !job_.frames)
    return plan()(input, output, to_pointer<Stream>(stream), room);

  const Options& options = job_.options;
  Arrays arrays = placed_arrays(options.load, options.store, options.filter, addresses);
  if (job_.frames) {
    if (job_.frames->weights) arrays.filter = placed(*job_.frames->weights, take(addresses));
    return std::get<FramePlan>(plan_)(input, output, to_pointer<Stream>(stream), room, arrays);
  }
  const std::uintptr_t second = job_.second ? take(addresses) : 0;
  for (const auto& [steps, user] :
       {std::pair{&options.load, &arrays.load_user}, {&options.store, &arrays.store_user}}) {
    for (const Step& step : *steps) {
      if (step.type == Step::Type::callback) *user = to_pointer(take(addresses));
    }
  }
  const Plan bound = plan().with(arrays);
  if (!job_.second) return bound(input, output, to_pointer<Stream>(stream), room);
  bound(input, placed(*job_.second, second), output, to_pointer<Stream>(stream), room);
}

}  // namespace tilefft::python
