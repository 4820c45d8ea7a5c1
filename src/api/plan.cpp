#include "tilefft/plan.hpp"

#include <mutex>

#include <fmt/format.h>

#include "cpu/backend.hpp"
#include "explain/explain.hpp"
#include "gpu/cuda/backend.hpp"
#include "problem/operands.hpp"
#include "support/host.hpp"
#include "support/recent.hpp"

namespace tilefft {
namespace {

void check_devices(const RunViews& views, Device planned) {
  check_device(views.input, "input", planned);
  if (views.second != nullptr) check_device(*views.second, "second", planned);
  check_device(views.output, "output", planned);
}

PerBuffer<char*> buffers_of(const RunViews& views, void* scratch) {
  return {{static_cast<char*>(views.input.data), static_cast<char*>(views.output.data),
           static_cast<char*>(scratch),
           views.second != nullptr ? static_cast<char*>(views.second->data) : nullptr}};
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
  /// Made when first needed, if the plan is run in place and `executor` cannot be.
  mutable std::unique_ptr<Executor> in_place_executor;
  mutable std::once_flag made_in_place;
  /// Set if the executor has a direct way: a short transform takes less time than the checks.
  std::optional<UsualOperands> usual;

  State(const RunViews& views, const Options& options) : device(views.input.device) {
    check_devices(views, device);
    const Problem problem = make_problem(views.input, views.output, options, views.second);
    const PerBuffer<char*> buffers = buffers_of(views, nullptr);
    if (device.type == Device::Type::cuda) {
      executor = cuda_backend::make_executor(problem, device.index, is_paired(problem, buffers));
      return;
    }
    // Only a pointer that the CPU cannot read is worth a search for the driver.
    const auto check = [](const void* data, const char* name) {
      if (data != nullptr && !is_readable(data)) cuda_backend::check_host_pointer(data, name);
    };
    for (const Buffer buffer : {Buffer::input, Buffer::second, Buffer::output})
      check(buffers[buffer], name_of(buffer));
    for (const LaneArray& array : problem.lanes) check(array.data, array.name);
    executor = with_room([&] { return cpu_backend::make_executor(problem); });
    if (executor->direct.run != nullptr) usual.emplace(problem, views.input, views.output);
  }

  [[gnu::noinline]] void run(const View& input, const View* second, const View& output,
                             Stream stream, const Scratch& scratch) const {
    const RunViews views{input, second, output};
    const Problem& problem = executor->problem();
    const Schedule& schedule = executor->schedule();
    check_devices(views, device);
    const bool in_place = check_operands(problem, views);
    if (schedule.sweeps.empty()) return;
    if (schedule.writes_input && !in_place) {
      throw InvalidArgument(
          "output: it is apart from the input, but this plan was made in place and works in its "
          "input. Make a plan from these two views.");
    }
    const Executor* chosen = executor.get();
    void* given = scratch.data;
    if (schedule.needs_output_apart && in_place) {
      std::call_once(made_in_place, [&] {
        Problem same = problem;
        same.in_place = true;
        in_place_executor = cuda_backend::make_executor(
            same, device.index, is_paired(same, buffers_of(views, nullptr)));
      });
      chosen = in_place_executor.get();
      if (scratch.bytes < chosen->scratch_bytes()) given = nullptr;
    }
    if (given != nullptr && chosen->scratch_bytes() > 0) {
      check_scratch(scratch, chosen->scratch_bytes());
      check_scratch_is_apart(problem, views, given, chosen->scratch_bytes());
    }
    chosen->run(buffers_of(views, given), stream);
  }

  [[gnu::noinline]] void run_at(Pointer<const void> input, const Pointer<const void>* second,
                                Pointer<void> output, Stream stream, const Scratch& scratch) const {
    const Problem& problem = executor->problem();
    const auto at = [&](const Layout& layout, auto pointer, const char* name) {
      detail::check_pointer_type(name, pointer.number_bytes, layout.dtype);
      return View(pointer.address, layout.dtype, layout.shape, layout.strides, device);
    };
    const View source = at(problem.input, input, "input");
    std::optional<View> other;
    if (second != nullptr) other = at(problem.second.value_or(problem.input), *second, "second");
    run(source, other ? &*other : nullptr, at(problem.output, output, "output"), stream, scratch);
  }
};

Plan::Plan(const View& input, const View& output, const Options& options)
    : state_(std::make_shared<const State>(RunViews{input, nullptr, output}, options)) {}

Plan::Plan(const View& input, const View& second, const View& output, const Options& options)
    : state_(std::make_shared<const State>(RunViews{input, &second, output}, options)) {}

std::size_t Plan::scratch_bytes() const { return state_->executor->scratch_bytes(); }

std::size_t Plan::table_bytes() const { return state_->executor->table_bytes(); }

Explanation Plan::explanation() const { return explain_plan(*state_->executor, state_->device); }

std::string Plan::explain() const { return explanation().text(); }

Explanation explain(const View& input, const View& output, const Options& options,
                    int architecture) {
  if (auto unplanned = explain_unplanned(input, output, options, architecture)) return *unplanned;
  return Plan(input, output, options).explanation();
}

void Plan::operator()(const View& input, const View& output, Stream stream, Scratch scratch) const {
  const State& state = *state_;
  if (!state.usual || !state.usual->accepts(input, output)) [[unlikely]]
    return state.run(input, nullptr, output, stream, scratch);
  const Direct& direct = state.executor->direct;
  direct.run(direct.arguments, static_cast<const char*>(input.data),
             static_cast<char*>(output.data));
}

void Plan::operator()(const View& input, const View& second, const View& output, Stream stream,
                      Scratch scratch) const {
  state_->run(input, &second, output, stream, scratch);
}

void Plan::execute(Pointer<const void> input, Pointer<void> output, Stream stream,
                   Scratch scratch) const {
  const State& state = *state_;
  if (!state.usual || !state.usual->accepts(input, output)) [[unlikely]]
    return state.run_at(input, nullptr, output, stream, scratch);
  const Direct& direct = state.executor->direct;
  direct.run(direct.arguments, static_cast<const char*>(input.address),
             static_cast<char*>(output.address));
}

void Plan::execute_pair(Pointer<const void> input, Pointer<const void> second, Pointer<void> output,
                        Stream stream, Scratch scratch) const {
  state_->run_at(input, &second, output, stream, scratch);
}

}  // namespace tilefft
