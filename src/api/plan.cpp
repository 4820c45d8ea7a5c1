#include "tilefft/plan.hpp"

#include <fmt/format.h>

#include "cpu/backend.hpp"
#include "cuda/backend.hpp"
#include "explain/explain.hpp"
#include "problem/operands.hpp"

namespace tilefft {
namespace {

void check_device(const View& view, std::string_view name, Device planned) {
  if (view.device == planned) return;
  throw InvalidArgument(
      fmt::format("{}: it is on {}, but the job is on {}. Put both views on the plan's device.",
                  name, to_string(view.device), to_string(planned)));
}

/// The device is optional in a view, so this slip is easy, and the CPU would crash on it.
void check_host_pointer(const void* data, const char* name) {
  if (data == nullptr || !cuda_backend::is_gpu_memory(data)) return;
  throw InvalidArgument(fmt::format(
      "{}: {} is GPU memory, but the view's device is the CPU. Give the view tilefft::cuda(index).",
      name, data));
}

void check_scratch(const Scratch& scratch, std::size_t needed) {
  if (scratch.bytes < needed) {
    throw InvalidArgument(fmt::format(
        "scratch: {} bytes are too few. This plan needs {}; pass that many, or no scratch.",
        scratch.bytes, needed));
  }
  if (reinterpret_cast<std::uintptr_t>(scratch.data) % scratch_alignment != 0) {
    throw InvalidArgument(fmt::format("scratch: address {} is not a multiple of {}. Align it.",
                                      scratch.data, scratch_alignment));
  }
}

}  // namespace

struct Plan::State {
  Device device;
  std::unique_ptr<Executor> executor;
};

Plan::Plan(const View& input, const View& output, const Options& options) {
  check_device(output, "output", input.device);
  const Problem problem = make_problem(input, output, options);
  std::unique_ptr<Executor> executor;
  if (input.device.type == Device::Type::cuda) {
    executor = cuda_backend::make_executor(problem, input.device.index,
                                           is_paired(problem, input.data, output.data));
  } else {
    check_host_pointer(input.data, "input");
    check_host_pointer(output.data, "output");
    for (const LaneArray& array : problem.lanes) check_host_pointer(array.data, array.name);
    executor = cpu_backend::make_executor(problem);
  }
  state_ = std::make_shared<const State>(State{input.device, std::move(executor)});
}

std::size_t Plan::scratch_bytes() const { return state_->executor->scratch_bytes(); }

Explanation Plan::explanation() const { return {explain_plan(*state_->executor, state_->device)}; }

std::string Plan::explain() const { return explanation().text(); }

void Plan::operator()(const View& input, const View& output, Stream stream, Scratch scratch) const {
  const State& state = *state_;
  const Problem& problem = state.executor->problem();
  const Schedule& schedule = state.executor->schedule();
  check_device(input, "input", state.device);
  check_device(output, "output", state.device);
  const bool in_place = check_operands(problem, input, output);
  if (schedule.sweeps.empty()) return;
  if (schedule.writes_input && !in_place) {
    throw InvalidArgument(
        "output: it is apart from the input, but this plan was made in place and works in its "
        "input. Make a plan from these two views.");
  }
  if (scratch.data != nullptr && scratch_bytes() > 0) {
    check_scratch(scratch, scratch_bytes());
    check_scratch_is_apart(problem, input, output, scratch.data, scratch_bytes());
  }
  state.executor->run({{static_cast<char*>(input.data), static_cast<char*>(output.data),
                        static_cast<char*>(scratch.data)}},
                      stream);
}

}  // namespace tilefft
