#include "api/plan_state.hpp"

#include <utility>

#include "api/copy.hpp"
#include "api/devices.hpp"
#include "problem/operands.hpp"
#include "support/recent.hpp"

namespace tilefft {
namespace {

/// All that planning reads of a job.
struct PlanKey {
  PlanKey(const RunViews& views, const Options& given)
      : input(without_data(views.input)),
        output(without_data(views.output)),
        options(given),
        backend(&backend_of(input.device)) {
    if (views.second != nullptr) second = without_data(*views.second);
    if (views.input.data != nullptr && views.output.data != nullptr)
      options.in_place = views.input.data == views.output.data;
    if (options.filter) options.filter = without_data(*options.filter);
    for (std::vector<Step>* side : {&options.load, &options.store}) {
      for (Step& step : *side) {
        step.array = without_data(step.array);
        if (const auto body = std::exchange(step.callback, nullptr))
          callbacks.emplace_back(body->cuda, body->cpu != nullptr, body->addresses_itself);
      }
    }
  }

  bool operator==(const PlanKey&) const = default;

  View input;
  View output;
  std::optional<View> second;
  Options options;
  std::vector<std::tuple<std::string, bool, bool>> callbacks;
  const Backend* backend;
};

using SharedState = std::shared_ptr<const PlanState>;

auto& recent_plans = *new Recent<PlanKey, SharedState>(
    32, most_cached_bytes, [](const SharedState& state) { return state->executor->table_bytes(); });

}  // namespace

PlanState::PlanState(const RunViews& views, const Options& options) : device(views.input.device) {
  if (views.second != nullptr) check_device(*views.second, "second", device);
  check_device(views.output, "output", device);
  const Problem problem = make_problem(views.input, views.output, options, views.second);
  const RunArrays arrays(views, {problem, options});
  if (device == cpu()) {
    for (const Buffer buffer : {Buffer::input, Buffer::second, Buffer::output})
      check_host_pointer(arrays[buffer], name_of(buffer));
    for (int operand = 0; operand < Operand::count; ++operand)
      check_host_pointer(arrays.steps.operands[operand], problem.operands[operand].name);
  }
  executor = backend_of(device).make_executor(problem, is_paired(problem, arrays));
  if (executor->direct.run != nullptr) usual.emplace(problem, views.input, views.output);
}

SharedState PlanState::cached(const RunViews& views, const Options& options) {
  return recent_plans.find_or_make(
      {views, options}, [&] { return std::make_shared<const PlanState>(views, options); });
}

void PlanState::run(const RunViews& views, const StepArrays& steps, Stream stream,
                    const Scratch& scratch) const {
  const Schedule& schedule = executor->schedule();
  const bool in_place = check_run(problem(), device, views, steps);
  if (schedule.loops.empty()) return;
  if (schedule.writes_input && !in_place) {
    throw InvalidArgument(
        "output: it is apart from the input, but this plan was made in place and works in its "
        "input. Make a plan from these two views.");
  }
  if (in_place && problem().has_blocks()) {
    // A block reads what its neighbours would overwrite.
    const Layout& layout = problem().input;
    const Memory memory(layout.end - layout.lowest, device, stream);
    View copy = without_data(views.input);
    copy.data = static_cast<char*>(memory.data()) - layout.lowest;
    copy_values(views.input, copy, stream);
    return run({copy, nullptr, views.output}, steps, stream, scratch);
  }
  RunArrays arrays(views, steps, scratch.data);
  const Executor* chosen = executor.get();
  if (schedule.needs_output_apart && in_place) {
    std::call_once(made_in_place_, [&] {
      Problem same = problem();
      same.in_place = true;
      in_place_executor_ = backend_of(device).make_executor(same, is_paired(same, arrays));
    });
    chosen = in_place_executor_.get();
    if (scratch.bytes < chosen->scratch_bytes()) arrays[Buffer::scratch] = nullptr;
  }
  if (arrays[Buffer::scratch] != nullptr && chosen->scratch_bytes() > 0)
    check_scratch(problem(), arrays, scratch, chosen->scratch_bytes());
  chosen->run(arrays, stream);
}

}  // namespace tilefft
