#include "problem/operands.hpp"

#include <fmt/format.h>

#include "problem/overlap.hpp"

namespace tilefft {
namespace {

std::int64_t distance(const void* from, const void* to) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) -
                                   reinterpret_cast<std::uintptr_t>(from));
}

void check_operand(const Layout& planned, const View& view, bool is_touched,
                   std::string_view name) {
  if (!planned.describes(view)) {
    throw InvalidArgument(
        fmt::format("{}: it is {}, but the plan is for {}. Make another plan for this layout.",
                    name, describe(view.dtype, view.shape, view.strides),
                    describe(planned.dtype, planned.shape, planned.strides)));
  }
  if (planned.elements == 0 || !is_touched) return;
  if (view.data == nullptr) {
    throw InvalidArgument(fmt::format("{}: the pointer is null. Point it at the data.", name));
  }
  const auto alignment = static_cast<std::uintptr_t>(size_of(real_type_of(view.dtype)));
  if (reinterpret_cast<std::uintptr_t>(view.data) % alignment != 0) {
    throw InvalidArgument(
        fmt::format("{}: address {} is not a multiple of {}, as {} needs. Align the data.", name,
                    view.data, alignment, name_of(view.dtype)));
  }
}

void check_arrays(const Problem& problem, const void* output) {
  for (const LaneArray& array : problem.lanes) {
    if (array.layout.elements == 0) continue;
    if (array.data == nullptr) {
      throw InvalidArgument(
          fmt::format("{}: the pointer is null. Point it at the data.", array.name));
    }
    if (problem.store.chain.touches_memory &&
        overlap(array.layout, array.data, problem.output, output)) {
      throw InvalidArgument(fmt::format(
          "{}: the array at {} overlaps the output, which would change it. Use separate memory.",
          array.name, array.data));
    }
  }
}

void check_second(const Problem& problem, const View* second, const void* output) {
  if (problem.second.has_value() != (second != nullptr)) {
    throw InvalidArgument(fmt::format("second: the plan was made with {}. Run it with as many.",
                                      problem.second ? "two inputs" : "one input"));
  }
  if (!problem.second) return;
  check_operand(*problem.second, *second, problem.load.chain.touches_memory, "second");
  if (problem.load.chain.touches_memory &&
      overlap(*problem.second, second->data, problem.output, output)) {
    throw InvalidArgument(fmt::format(
        "second: the view at {} overlaps the output. Use separate memory.", second->data));
  }
}

}  // namespace

bool overlap(const Layout& first, const void* at, const Layout& second, const void* other) {
  return mutual_overlap(first, second, distance(at, other)) != Overlap::none;
}

void check_output_is_distinct(const Layout& output) {
  const Overlap overlap = self_overlap(output);
  if (overlap == Overlap::none) return;
  throw InvalidArgument(fmt::format(
      "output: {} {} itself, so two results could land on one element. Give each axis a stride "
      "that clears the faster axes.",
      describe(output.dtype, output.shape, output.strides),
      overlap == Overlap::found ? "overlaps" : "is too tangled to prove that it never overlaps"));
}

void check_workers(int workers) {
  if (workers == 0)
    throw InvalidArgument("workers: 0 threads can do nothing. Use 1 or more, or -1 for every CPU.");
}

void check_device(const View& view, std::string_view name, Device planned) {
  if (view.device == planned) return;
  throw InvalidArgument(
      fmt::format("{}: it is on {}, but the job is on {}. Put both views on the plan's device.",
                  name, to_string(view.device), to_string(planned)));
}

void check_view(const Layout& planned, const View& view, std::string_view name, Device device) {
  check_device(view, name, device);
  check_operand(planned, view, true, name);
}

void check_writable(const View& output) {
  if (output.read_only)
    throw InvalidArgument("output: it is read-only. Make the view from a pointer to non-const.");
}

bool check_placement(const Problem& problem, const void* input, const void* output) {
  if (!problem.load.chain.touches_memory || !problem.store.chain.touches_memory) return false;
  if (input == output && problem.allows_in_place) return true;
  const Overlap overlap = mutual_overlap(problem.input, problem.output, distance(input, output));
  if (overlap == Overlap::none) return false;
  if (problem.sums()) {
    throw InvalidArgument(
        fmt::format("output: the view at {} overlaps the input, and a job that sums cannot run in "
                    "place. Use separate memory.",
                    output));
  }
  throw InvalidArgument(fmt::format(
      "output: it {} the input without being in place: the input is {}, and the output, {} bytes "
      "on, is {}. In place needs the same first element and the same layout, with real rows "
      "padded to 2 (N / 2 + 1). Otherwise use separate memory.",
      overlap == Overlap::found ? "overlaps" : "may overlap",
      describe(problem.input.dtype, problem.input.shape, problem.input.strides),
      distance(input, output),
      describe(problem.output.dtype, problem.output.shape, problem.output.strides)));
}

bool check_operands(const Problem& problem, const RunViews& views) {
  const auto& [input, second, output] = views;
  check_operand(problem.input, input, problem.load.chain.touches_memory, "input");
  check_operand(problem.output, output, problem.store.chain.touches_memory, "output");
  if (problem.store.chain.touches_memory) check_writable(output);
  check_second(problem, second, output.data);
  check_arrays(problem, output.data);
  return check_placement(problem, input.data, output.data);
}

UsualOperands::UsualOperands(const Problem& problem, const View& input, const View& output)
    : input_(input),
      output_(output),
      overlap_first_(problem.input.lowest - problem.output.end + 1),
      overlap_count_(problem.input.end - problem.output.lowest - overlap_first_),
      misaligned_(problem.complex_bytes() / 2 - 1),
      allows_in_place_(problem.allows_in_place) {}

void check_scratch_is_apart(const Problem& problem, const RunViews& views, const void* scratch,
                            std::size_t bytes) {
  const Layout block = checked_layout(View(nullptr, DType::int8, {bytes}), "scratch");
  const auto check = [&](const Layout& layout, const void* data, const char* name) {
    if (!overlap(layout, data, block, scratch)) return;
    throw InvalidArgument(fmt::format(
        "scratch: its {} bytes at {} overlap the {}. Use separate memory.", bytes, scratch, name));
  };
  if (problem.load.chain.touches_memory) check(problem.input, views.input.data, "input");
  if (problem.load.chain.touches_memory && problem.second)
    check(*problem.second, views.second->data, "second input");
  if (problem.store.chain.touches_memory) check(problem.output, views.output.data, "output");
  for (const LaneArray& array : problem.lanes) check(array.layout, array.data, array.name);
}

}  // namespace tilefft
