#include "tilefft/plan.hpp"

#include <fmt/format.h>

#include "api/plan_state.hpp"
#include "explain/explain.hpp"
#include "problem/operands.hpp"

namespace tilefft {

struct Plan::Bound : StepArrays {
  using StepArrays::StepArrays;

  /// Of each operand's array or callback.
  std::array<std::shared_ptr<const void>, Operand::count> owners;
};

namespace {

[[gnu::noinline]] void run_at(const PlanState& state, const StepArrays& steps,
                              Pointer<const void> input, const Pointer<const void>* second,
                              Pointer<void> output, Stream stream, const Scratch& scratch) {
  const Problem& problem = state.problem();
  const auto at = [&](const Layout& layout, auto pointer, const char* name) {
    detail::check_pointer_type(name, pointer.number_bytes, layout.dtype);
    return View(pointer.address, layout.dtype, layout.shape, layout.strides, state.device);
  };
  const View source = at(problem.input, input, "input");
  std::optional<View> other;
  if (second != nullptr) other = at(problem.second.value_or(problem.input), *second, "second");
  state.run({source, other ? &*other : nullptr, at(problem.output, output, "output")}, steps,
            stream, scratch);
}

}  // namespace

Plan::Plan(const View& input, const View& output, const Options& options)
    : Plan(std::make_shared<const PlanState>(RunViews{input, nullptr, output}, options), options) {}

Plan::Plan(const View& input, const View& second, const View& output, const Options& options)
    : Plan(std::make_shared<const PlanState>(RunViews{input, &second, output}, options), options) {}

Plan::Plan(std::shared_ptr<const PlanState> state, const Options& options)
    : state_(std::move(state)) {
  Bound bound(state_->problem(), options);
  for (const auto& [steps, operand] :
       {std::pair{&options.load, Operand::load_index}, {&options.store, Operand::store_index}}) {
    for (const Step& step : *steps) {
      if (step.callback) bound.owners[operand] = step.callback;
    }
  }
  bound_ = std::make_shared<const Bound>(std::move(bound));
}

Plan Plan::with(const Arrays& arrays) const {
  const Problem& problem = state_->problem();
  const auto bound = std::make_shared<Bound>(*bound_);
  const auto bind = [&](std::span<const View> views, int first, int most, const char* name) {
    const auto operands = std::span(problem.operands).subspan(first, most);
    const std::size_t planned = std::ranges::count_if(
        operands, [](const OperandArray& operand) { return operand.name != nullptr; });
    if (!views.empty() && views.size() != planned) {
      throw InvalidArgument(
          fmt::format("{}: it has {} arrays, but the plan was made with {}. Pass as many, or make "
                      "another plan.",
                      name, views.size(), planned));
    }
    for (const View& view : views) {
      check_device(view, name, state_->device);
      bound->bind(problem, first, view);
      bound->owners[first++] = arrays.owner;
    }
  };
  bind(arrays.load, Operand::load_index + 1, Operand::arrays_per_side, "load");
  bind(arrays.store, Operand::store_index + 1, Operand::arrays_per_side, "store");
  if (arrays.filter) bind({&*arrays.filter, 1}, Operand::filter, 1, "filter");
  bound->load.user = arrays.load_user.value_or(bound->load.user);
  bound->store.user = arrays.store_user.value_or(bound->store.user);
  Plan plan = *this;
  plan.bound_ = bound;
  return plan;
}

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
  const PlanState& state = *state_;
  if (!state.usual || !state.usual->accepts(input, output)) [[unlikely]]
    return state.run({input, nullptr, output}, *bound_, stream, scratch);
  const Direct& direct = state.executor->direct;
  direct.run(direct.arguments, static_cast<const char*>(input.data),
             static_cast<char*>(output.data));
}

void Plan::operator()(const View& input, const View& second, const View& output, Stream stream,
                      Scratch scratch) const {
  state_->run({input, &second, output}, *bound_, stream, scratch);
}

void Plan::execute(Pointer<const void> input, Pointer<void> output, Stream stream,
                   Scratch scratch) const {
  const PlanState& state = *state_;
  if (!state.usual || !state.usual->accepts(input, output)) [[unlikely]]
    return run_at(state, *bound_, input, nullptr, output, stream, scratch);
  const Direct& direct = state.executor->direct;
  direct.run(direct.arguments, static_cast<const char*>(input.address),
             static_cast<char*>(output.address));
}

void Plan::execute_pair(Pointer<const void> input, Pointer<const void> second, Pointer<void> output,
                        Stream stream, Scratch scratch) const {
  run_at(*state_, *bound_, input, &second, output, stream, scratch);
}

}  // namespace tilefft
