#include "problem/operands.hpp"

#include <fmt/format.h>

#include "problem/overlap.hpp"

namespace tilefft {
namespace {

std::int64_t distance(const void* from, const void* to) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) -
                                   reinterpret_cast<std::uintptr_t>(from));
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

void check_view(const Layout& planned, const View& view, std::string_view name, Device device,
                bool is_touched) {
  check_device(view, name, device);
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

}  // namespace tilefft
