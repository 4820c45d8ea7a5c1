#include "runtime/arrays.hpp"

#include <fmt/format.h>

#include "problem/operands.hpp"

namespace tilefft {
namespace {

void check_step_arrays(const Problem& problem, const StepArrays& steps, const void* output) {
  for (int operand = 0; operand < Operand::count; ++operand) {
    const OperandArray& array = problem.operands[operand];
    const void* data = steps.operands[operand];
    if (array.layout.elements == 0) continue;
    if (data == nullptr) {
      throw InvalidArgument(
          fmt::format("{}: the pointer is null. Point it at the data.", array.name));
    }
    if (problem.store.chain.touches_memory && overlap(array.layout, data, problem.output, output)) {
      throw InvalidArgument(fmt::format(
          "{}: the array at {} overlaps the output, which would change it. Use separate memory.",
          array.name, data));
    }
  }
}

void check_second(const Problem& problem, Device device, const View* second, const void* output) {
  if (problem.second.has_value() != (second != nullptr)) {
    throw InvalidArgument(fmt::format("second: the plan was made with {}. Run it with as many.",
                                      problem.second ? "two inputs" : "one input"));
  }
  if (!problem.second) return;
  check_view(*problem.second, *second, "second", device, problem.load.chain.touches_memory);
  if (problem.load.chain.touches_memory &&
      overlap(*problem.second, second->data, problem.output, output)) {
    throw InvalidArgument(fmt::format(
        "second: the view at {} overlaps the output. Use separate memory.", second->data));
  }
}

}  // namespace

StepArrays::StepArrays(const Problem& problem, const Options& options) {
  const auto bind_side = [&](const std::vector<Step>& steps, int operand, int rank) {
    BoundCallback callback;
    for (const Step& step : steps) {
      if (step.type == Step::Type::multiply) bind(problem, ++operand, step.array);
      if (step.type == Step::Type::callback)
        callback = {step.callback.get(), step.callback->user, rank};
    }
    return callback;
  };
  load = bind_side(options.load, Operand::load_index, problem.load.chain.rank);
  store = bind_side(options.store, Operand::store_index, problem.store.chain.rank);
  if (options.filter) bind(problem, Operand::filter, *options.filter);
}

void StepArrays::advance(const OperandArrays& layouts, int axis, std::int64_t count) {
  for (int operand = 0; operand < Operand::count; ++operand) {
    const OperandArray& array = layouts[operand];
    if (array.layout.elements > 0)
      operands[operand] = static_cast<const char*>(operands[operand]) + count * array.strides[axis];
  }
}

void StepArrays::bind(const Problem& problem, int operand, const View& array) {
  const OperandArray& planned = problem.operands[operand];
  check_view(planned.layout, array, planned.name, array.device, false);
  if (reinterpret_cast<std::uintptr_t>(array.data) % size_of(array.dtype) != 0) {
    throw InvalidArgument(fmt::format("{}: address {} is not a multiple of {}. Align the array.",
                                      planned.name, array.data, size_of(array.dtype)));
  }
  operands[operand] = array.data;
}

bool check_run(const Problem& problem, Device device, const RunViews& views,
               const StepArrays& steps) {
  const auto check = [&](const Layout& layout, const View& view, const char* name,
                         const SideSteps& side) {
    if (!problem.by_parts) return check_view(layout, view, name, device, side.chain.touches_memory);
    checked_layout(view, name);
    check_view(layout, parts_of(view), name, device);
  };
  check(problem.input, views.input, "input", problem.load);
  check(problem.output, views.output, "output", problem.store);
  if (problem.store.chain.touches_memory) check_writable(views.output);
  check_second(problem, device, views.second, views.output.data);
  check_step_arrays(problem, steps, views.output.data);
  return check_placement(problem, views.input.data, views.output.data);
}

void check_scratch(const Problem& problem, const RunArrays& arrays, const Scratch& scratch,
                   std::size_t needed) {
  if (scratch.bytes < needed) {
    throw InvalidArgument(fmt::format(
        "scratch: {} bytes are too few. This plan needs {}; pass that many, or no scratch.",
        scratch.bytes, needed));
  }
  if (reinterpret_cast<std::uintptr_t>(scratch.data) % scratch_alignment != 0) {
    throw InvalidArgument(fmt::format("scratch: address {} is not a multiple of {}. Align it.",
                                      scratch.data, scratch_alignment));
  }
  const Layout block = checked_layout(View(nullptr, DType::int8, {needed}), "scratch");
  const auto check = [&](const Layout& layout, const void* data, const char* name) {
    if (!overlap(layout, data, block, scratch.data)) return;
    throw InvalidArgument(
        fmt::format("scratch: its {} bytes at {} overlap the {}. Use separate memory.", needed,
                    scratch.data, name));
  };
  if (problem.load.chain.touches_memory) check(problem.input, arrays[Buffer::input], "input");
  if (problem.load.chain.touches_memory && problem.second)
    check(*problem.second, arrays[Buffer::second], "second input");
  if (problem.store.chain.touches_memory) check(problem.output, arrays[Buffer::output], "output");
  for (int operand = 0; operand < Operand::count; ++operand)
    check(problem.operands[operand].layout, arrays.steps.operands[operand],
          problem.operands[operand].name);
}

bool is_paired(const Problem& problem, const RunArrays& arrays) {
  const auto aligned = [](const void* data, const Layout& layout) {
    const std::uintptr_t pair_bytes = 2 * bytes_of(scalar_of(layout.dtype));
    return (reinterpret_cast<std::uintptr_t>(data) & (pair_bytes - 1)) == 0;
  };
  return aligned(arrays[Buffer::input], problem.input) &&
         aligned(arrays[Buffer::second], problem.input) &&
         aligned(arrays[Buffer::output], problem.output);
}

}  // namespace tilefft
