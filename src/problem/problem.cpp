#include "problem/problem.hpp"

#include <cmath>

#include <fmt/format.h>

#include "problem/overlap.hpp"

namespace tilefft {
namespace {

Kind checked_kind(DType input, DType output, std::optional<Kind> given) {
  const Kind suggested = !is_complex(output) ? Kind::c2r
                         : is_complex(input) ? Kind::c2c
                                             : Kind::r2c;
  const Kind kind = given.value_or(suggested);
  if (kind != Kind::c2c && is_complex(input) != (kind == Kind::c2r)) {
    throw InvalidArgument(fmt::format(
        "input: {} cannot feed a {} transform, which takes {} input. Use {}.", name_of(input),
        name_of(kind), is_complex(input) ? "real" : "complex",
        is_complex(input) ? "fft for complex data" : "rfft, with a complex output, for real data"));
  }
  const DType needed = kind == Kind::c2r ? real_type_of(input) : complex_type_of(input);
  if (output != needed) {
    throw InvalidArgument(fmt::format("output: {} cannot hold the {} transform of {}. Make it {}.",
                                      name_of(output), name_of(kind), name_of(input),
                                      name_of(needed)));
  }
  return kind;
}

double scale_of(const Problem& problem, Norm norm) {
  double points = 1;
  for (const TransformAxis& axis : problem.axes) points *= static_cast<double>(axis.length);
  if (norm == Norm::ortho) return 1 / std::sqrt(points);
  return (norm == Norm::backward) == (problem.direction == Direction::inverse) ? 1 / points : 1;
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

/// Whether each line of the input lies where the same line of the output does, and in no other.
bool lines_coincide(const Problem& problem) {
  const Layout& input = problem.input;
  const Layout& output = problem.output;
  const int halved = problem.kind == Kind::c2c ? -1 : problem.axes.back().axis;
  if (halved < 0 && input.dtype != output.dtype) return false;
  for (int axis = 0; axis < input.shape.size(); ++axis) {
    if (axis != halved && (input.shape[axis] != output.shape[axis] ||
                           input.byte_stride(axis) != output.byte_stride(axis))) {
      return false;
    }
  }
  if (halved < 0) return true;
  const Layout& real = problem.kind == Kind::r2c ? input : output;
  const Layout& complex = problem.kind == Kind::r2c ? output : input;
  const auto is_row = [&](const Layout& side) {
    return side.shape[halved] == 1 || side.strides[halved] == 1;
  };
  return is_row(real) && is_row(complex) && real.shape[halved] <= 2 * complex.shape[halved] &&
         self_overlap(complex) == Overlap::none;
}

std::int64_t distance(const void* from, const void* to) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) -
                                   reinterpret_cast<std::uintptr_t>(from));
}

/// Returns whether the pointers are in place.
bool check_placement(const Problem& problem, const void* input, const void* output) {
  if (input == output && problem.allows_in_place) return true;
  const Overlap overlap = mutual_overlap(problem.input, problem.output, distance(input, output));
  if (overlap == Overlap::none) return false;
  throw InvalidArgument(fmt::format(
      "output: it {} the input without being in place: the input is {}, and the output, {} bytes "
      "on, is {}. In place needs the same first element and the same layout, with real rows "
      "padded to 2 (N / 2 + 1). Otherwise use separate memory.",
      overlap == Overlap::found ? "overlaps" : "may overlap",
      describe(problem.input.dtype, problem.input.shape, problem.input.strides),
      distance(input, output),
      describe(problem.output.dtype, problem.output.shape, problem.output.strides)));
}

void check_operand(const Layout& planned, const View& view, std::string_view name) {
  if (!planned.describes(view)) {
    throw InvalidArgument(
        fmt::format("{}: it is {}, but the plan is for {}. Make another plan for this layout.",
                    name, describe(view.dtype, view.shape, view.strides),
                    describe(planned.dtype, planned.shape, planned.strides)));
  }
  if (planned.elements == 0) return;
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

}  // namespace

Problem make_problem(const View& input, const View& output, const Options& options) {
  Problem problem;
  problem.input = checked_layout(input, "input");
  problem.output = checked_layout(output, "output");
  problem.kind = checked_kind(input.dtype, output.dtype, options.kind);
  problem.direction = options.direction.value_or(problem.kind == Kind::c2r ? Direction::inverse
                                                                           : Direction::forward);
  const bool same_rank = input.shape.size() == output.shape.size();
  problem.axes =
      resolve_axes(input.shape, same_rank ? &output.shape : nullptr, options, problem.kind);
  if (const Dims needed = result_shape(input.shape, problem.axes); needed != output.shape) {
    throw InvalidArgument(
        fmt::format("output: shape {} is wrong for the {} transform of {}{}. Give it shape {}.",
                    to_string(output.shape), name_of(problem.kind), to_string(input.shape),
                    options.size.empty() && options.crop.empty() ? "" : " with this size and crop",
                    to_string(needed)));
  }
  check_output_is_distinct(problem.output);
  problem.scale = scale_of(problem, options.norm);
  problem.scratch_limit = options.scratch_limit;
  problem.allows_in_place = lines_coincide(problem);
  if (input.data != nullptr && output.data != nullptr) {
    problem.in_place = check_placement(problem, input.data, output.data);
  }
  return problem;
}

bool check_operands(const Problem& problem, const View& input, const View& output) {
  check_operand(problem.input, input, "input");
  check_operand(problem.output, output, "output");
  if (output.read_only) {
    throw InvalidArgument("output: it is read-only. Make the view from a pointer to non-const.");
  }
  return check_placement(problem, input.data, output.data);
}

void check_scratch_is_apart(const Problem& problem, const View& input, const View& output,
                            const void* scratch, std::size_t bytes) {
  const auto floats = static_cast<std::int64_t>((bytes + sizeof(float) - 1) / sizeof(float));
  const Layout block = checked_layout(View(nullptr, DType::float32, {floats}), "scratch");
  const auto check = [&](const Layout& layout, const void* data, std::string_view name) {
    if (mutual_overlap(layout, block, distance(data, scratch)) == Overlap::none) return;
    throw InvalidArgument(fmt::format(
        "scratch: its {} bytes at {} overlap the {}. Use separate memory.", bytes, scratch, name));
  };
  check(problem.input, input.data, "input");
  check(problem.output, output.data, "output");
}

const char* name_of(Kind kind) {
  return kind == Kind::c2c ? "C2C" : (kind == Kind::r2c ? "R2C" : "C2R");
}

const char* name_of(Direction direction) {
  return direction == Direction::forward ? "forward" : "inverse";
}

}  // namespace tilefft
