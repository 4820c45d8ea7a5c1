#include "tilefft/distributed/plan.hpp"

#include <fmt/format.h>

#include "distributed/arguments.hpp"
#include "distributed/executor.hpp"
#include "problem/layout.hpp"

namespace tilefft::distributed {

void Placement::check_strides(const Dims& strides) const {
  const View& expected = input.view;
  if (checked_layout(expected, "operand")
          .describes({nullptr, expected.dtype, expected.shape, strides}))
    return;
  throw InvalidArgument(
      fmt::format("operand: it has strides {}, and needs {}: C order, with the rows of a real slab "
                  "padded. Get it from allocate_operand.",
                  tilefft::to_string(strides), tilefft::to_string(expected.strides)));
}

void Placement::check_room(std::size_t bytes) const {
  const std::size_t needed = std::max(span_bytes(input.view), span_bytes(output.view));
  if (bytes >= needed) return;
  throw BufferTooSmall(
      fmt::format("operand: its buffer has {} bytes, and needs {} to hold both the input and the "
                  "output. Get it from allocate_operand.",
                  bytes, needed));
}

Placement placement_of(const Group& group, const View& input, const Distribution& distribution,
                       const Options& options) {
  const Job job = gather_job(*group.state(), "allocate_operand", input, distribution, options);
  return placement_on(job, job.has_filter() ? choose_route(job) : Route{}, group.rank());
}

Plan::Plan(const Group& group, const View& input, const Distribution& distribution,
           const Options& options) {
  Job job = gather_job(*group.state(), "Plan", input, distribution, options);
  group.state()->ranks.together([&] { job.placement(group.rank()).check_strides(input.strides); });
  arrays_ = arrays_of(job.transform);
  executor_ = std::make_shared<Executor>(group.state(), std::move(job));
}

Plan Plan::with(const Arrays& arrays) const {
  Plan plan = *this;
  if (!arrays.load.empty())
    std::tie(plan.arrays_.load, plan.owners_[0]) = std::tie(arrays.load, arrays.owner);
  if (!arrays.store.empty())
    std::tie(plan.arrays_.store, plan.owners_[1]) = std::tie(arrays.store, arrays.owner);
  if (arrays.filter)
    std::tie(plan.arrays_.filter, plan.owners_[2]) = std::tie(arrays.filter, arrays.owner);
  return plan;
}

const Placement& Plan::placement() const { return executor_->placement(); }
std::size_t Plan::workspace_bytes() const { return executor_->workspace_bytes(); }
Traffic Plan::traffic() const { return executor_->traffic(); }
std::string Plan::explain() const { return executor_->explain(); }

View Plan::operator()(Storage operand, Stream stream) const {
  return executor_->run(operand, operand, arrays_, stream);
}

Redistribution::Redistribution(const Group& group, DType type, const BoxPair& boxes, Device device)
    : executor_(std::make_shared<Executor>(group.state(),
                                           gather_move(*group.state(), type, boxes, device))) {}

const Placement& Redistribution::placement() const { return executor_->placement(); }
Traffic Redistribution::traffic() const { return executor_->traffic(); }

View Redistribution::operator()(Storage input, Storage output, Stream stream) const {
  return executor_->run(input, output, {}, stream);
}

}  // namespace tilefft::distributed
