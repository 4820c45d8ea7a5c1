#include "python/placed_plan.hpp"

namespace tilefft::python {

namespace {

std::variant<Plan, FramePlan> plan_of(const JobLayouts& job) {
  if (job.frames) return FramePlan(job.input, job.output, job.options, *job.frames);
  if (job.second) return Plan(job.input, *job.second, job.output, job.options);
  return Plan(job.input, job.output, job.options);
}

}  // namespace

PlacedPlan::PlacedPlan(JobLayouts job) : job_(std::move(job)), plan_(plan_of(job_)) {}

void PlacedPlan::run(std::uintptr_t source, std::uintptr_t sink, std::uintptr_t stream,
                     std::uintptr_t scratch, std::span<const std::uintptr_t> addresses) const {
  const View input = placed(job_.input, source);
  const View output = placed(job_.output, sink);
  const Scratch room{to_pointer(scratch), scratch_bytes()};
  if (addresses.empty() && !job_.frames)
    return plan()(input, output, to_pointer<Stream>(stream), room);

  std::size_t taken = 0;
  const auto take = [&] { return taken < addresses.size() ? addresses[taken++] : 0; };
  Arrays arrays;
  const Options& options = job_.options;
  for (const auto& [steps, views] :
       {std::pair{&options.load, &arrays.load}, {&options.store, &arrays.store}}) {
    for (const Step& step : *steps) {
      if (step.type == Step::Type::multiply) views->push_back(placed(step.array, take()));
    }
  }
  if (options.filter) arrays.filter = placed(*options.filter, take());
  if (job_.frames) {
    if (job_.frames->weights) arrays.filter = placed(*job_.frames->weights, take());
    return std::get<FramePlan>(plan_)(input, output, to_pointer<Stream>(stream), room, arrays);
  }
  const std::uintptr_t second = job_.second ? take() : 0;
  for (const auto& [steps, user] :
       {std::pair{&options.load, &arrays.load_user}, {&options.store, &arrays.store_user}}) {
    for (const Step& step : *steps) {
      if (step.type == Step::Type::callback) *user = to_pointer(take());
    }
  }
  const Plan bound = plan().with(arrays);
  if (!job_.second) return bound(input, output, to_pointer<Stream>(stream), room);
  bound(input, placed(*job_.second, second), output, to_pointer<Stream>(stream), room);
}

}  // namespace tilefft::python
