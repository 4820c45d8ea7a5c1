#include "problem/problem.hpp"

#include <cmath>

#include <fmt/format.h>

#include "problem/operands.hpp"
#include "problem/overlap.hpp"

namespace tilefft {
namespace {

Kind checked_kind(DType input, DType output, const Options& options) {
  Kind suggested = is_complex(input) ? Kind::c2c : Kind::r2c;
  if (options.filter) {
    if (is_complex(output)) suggested = Kind::c2c;
  } else if (is_complex(input) && !is_complex(output) && !turns_real(options.store)) {
    suggested = Kind::c2r;
  }
  const Kind kind = options.kind.value_or(suggested);
  if (options.filter && (kind == Kind::c2r || options.direction == Direction::inverse)) {
    throw InvalidArgument(
        "filter: it goes between a forward transform and its inverse, so the job cannot start with "
        "an inverse. Use the forward direction.");
  }
  if (kind == Kind::c2r && !is_complex(input)) {
    throw InvalidArgument(fmt::format(
        "input: {} cannot feed a C2R transform, which takes complex input. Use rfft for real data.",
        name_of(input)));
  }
  return kind;
}

Trig checked_trig(const Problem& problem, const Options& options) {
  if (problem.kind != Kind::dct && problem.kind != Kind::dst) return {};
  const char* name = name_of(problem.kind);
  if (options.type < 1 || options.type > 4) {
    throw InvalidArgument(
        fmt::format("type: there is no {} of type {}. Use 1 to 4.", name, options.type));
  }
  if (options.filter)
    throw InvalidArgument(fmt::format("filter: a {} takes none. Use an FFT.", name));
  for (const TransformAxis& axis : problem.axes) {
    if (problem.kind != Kind::dct || options.type != 1 || axis.length > 1) continue;
    throw InvalidArgument(fmt::format(
        "type: a DCT of type 1 needs two points, and axis {} has one. Use another type.",
        axis.axis));
  }
  Trig trig{options.type, problem.kind == Kind::dst,
            options.orthogonalize.value_or(options.norm == Norm::ortho)};
  if (problem.direction == Direction::inverse) trig.type = trig.inverse_type();
  return trig;
}

/// Integers go with either precision.
Scalar checked_compute_type(DType input, DType output) {
  const DType real = real_type_of(working_type(is_integer(input) ? output : input));
  if (is_integer(output) || real != real_type_of(working_type(output))) {
    throw InvalidArgument(fmt::format("output: {} cannot hold the transform of {}. Make it {}.",
                                      name_of(output), name_of(input),
                                      name_of(is_complex(output) ? complex_type_of(real) : real)));
  }
  return scalar_of(real);
}

void add_fusion(Problem& problem, const Options& options, Device device) {
  const ArrayContext context{problem.compute, device};
  const DType input = problem.input.dtype;
  const DType output = problem.output.dtype;
  problem.load = resolve_steps(options.load, true, problem.input.shape, !is_complex(input), context,
                               problem.operands);
  if ((problem.kind == Kind::r2c || problem.is_trig()) &&
      (is_complex(input) || !problem.load.chain.ends_real)) {
    throw InvalidArgument(fmt::format(
        "input: {}{} cannot feed {} transform, which takes real input. {}.", name_of(input),
        is_complex(input) ? "" : " times a complex factor",
        problem.is_trig() ? "this cosine or sine" : "an R2C",
        problem.is_trig() ? "Drop the steps, or view the two parts as an axis of length 2"
                          : "Use fft for complex data"));
  }
  if (problem.load.chain.trend_terms > 0 &&
      (problem.axes.size() > 1 || problem.kind == Kind::c2r || problem.is_trig())) {
    throw InvalidArgument(
        fmt::format("load: detrend fits the lines of a signal, but this is a {} job on {} axes. "
                    "Use C2C or R2C on one axis.",
                    name_of(problem.kind), problem.axes.size()));
  }
  const bool real_result =
      problem.is_trig() || problem.kind == (options.filter ? Kind::r2c : Kind::c2r);
  problem.store = resolve_steps(options.store, false, problem.result_shape, real_result, context,
                                problem.operands);
  if (real_result ? is_complex(output) : !is_complex(output) && !problem.store.chain.ends_real) {
    throw InvalidArgument(
        fmt::format("output: {} cannot hold the {} results of this {} job. Make it {}.",
                    name_of(output), real_result ? "real" : "complex", name_of(problem.kind),
                    name_of(real_result ? real_type_of(output) : complex_type_of(output))));
  }
  if (real_result && !problem.store.chain.ends_real) {
    throw InvalidArgument("store: a complex factor cannot multiply real results. Use a real one.");
  }

  if (problem.sums())
    problem.around_sum = split_at_sum(problem.store.chain, problem.operands, problem.reduced);

  if (!options.filter) return;
  Dims spectrum = problem.input.shape;
  for (const TransformAxis& axis : problem.axes) spectrum[axis.axis] = axis.length;
  if (real_result) spectrum[problem.axes.back().axis] = problem.axes.back().length / 2 + 1;
  problem.operands[Operand::filter] = broadcast_array(*options.filter, "filter", spectrum, context);
}

Layout checked_second(const View& second, const View& input, const Options& options) {
  if (second.dtype != input.dtype || second.shape != input.shape) {
    throw InvalidArgument(
        fmt::format("second: it is {} {}, but the input is {} {}. Give both one type and one "
                    "shape; a stride of 0 repeats an axis.",
                    name_of(second.dtype), to_string(second.shape), name_of(input.dtype),
                    to_string(input.shape)));
  }
  if (options.filter) {
    throw InvalidArgument(
        "filter: a job with a second input ends in spectra. Drop one of the two.");
  }
  return checked_layout(second, "second");
}

double scale_of(const Problem& problem, Norm norm) {
  double points = 1;
  for (const TransformAxis& axis : problem.axes) {
    // The period of a DCT or DST is about twice its length.
    points *=
        static_cast<double>(problem.trig.fft_length(axis.length)) * (problem.trig.type > 1 ? 2 : 1);
  }
  if (problem.has_filter()) return 1 / points;
  if (norm == Norm::ortho) return 1 / std::sqrt(points);
  return (norm == Norm::backward) == (problem.direction == Direction::inverse) ? 1 / points : 1;
}

/// Whether each line of the input lies where the same line of the output does, and in no other.
bool lines_coincide(const Problem& problem) {
  const Layout& input = problem.input;
  const Layout& output = problem.output;
  const int halved = !problem.halves() || problem.has_filter() ? -1 : problem.axes.back().axis;
  if (halved < 0 ? input.dtype != output.dtype
                 : real_type_of(input.dtype) != real_type_of(output.dtype) ||
                       is_complex(input.dtype) == is_complex(output.dtype)) {
    return false;
  }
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

/// The DCT or DST of complex values is that of their real and imaginary parts.
Problem problem_of_parts(const View& input, const View& output, Options options) {
  checked_layout(input, "input");
  checked_layout(output, "output");
  const auto axes = resolve_axes(input.shape, nullptr, options, Kind::dct);
  options.reduce = reduced_axes(input.shape, options);
  if (const Dims needed = reduced_shape(result_shape(input.shape, axes), options.reduce);
      needed != output.shape) {
    throw InvalidArgument(fmt::format("output: shape {} is wrong for this job. Give it shape {}.",
                                      to_string(output.shape), to_string(needed)));
  }
  options.axes = listed_axes(input.shape.size(), options);
  Problem problem = make_problem(parts_of(input), parts_of(output), options);
  problem.by_parts = true;
  return problem;
}

}  // namespace

std::int64_t Problem::term_count() const {
  std::int64_t count = 1;
  for (const std::int64_t axis : reduced) count *= input.shape[axis];
  return count;
}

Problem make_problem(const View& input, const View& output, const Options& options,
                     const View* second) {
  if ((options.kind == Kind::dct || options.kind == Kind::dst) && is_complex(input.dtype) &&
      is_complex(output.dtype) && second == nullptr && options.load.empty() &&
      options.store.empty())
    return problem_of_parts(input, output, options);
  Problem problem;
  problem.input = checked_layout(input, "input");
  problem.output = checked_layout(output, "output");
  if (second != nullptr) problem.second = checked_second(*second, input, options);
  problem.kind = checked_kind(input.dtype, output.dtype, options);
  problem.compute = checked_compute_type(input.dtype, output.dtype);
  problem.direction = options.direction.value_or(problem.kind == Kind::c2r ? Direction::inverse
                                                                           : Direction::forward);
  const bool same_rank = input.shape.size() == output.shape.size();
  problem.axes =
      resolve_axes(input.shape, same_rank ? &output.shape : nullptr, options, problem.kind);
  problem.trig = checked_trig(problem, options);
  problem.effort = options.effort;
  problem.workers = options.workers;
  check_workers(options.workers);
  problem.reduced = reduced_axes(input.shape, options);
  problem.reduction = options.reduction;
  problem.result_shape = result_shape(input.shape, problem.axes);
  add_fusion(problem, options, input.device);
  if (const Dims needed = reduced_shape(problem.result_shape, problem.reduced);
      needed != output.shape) {
    throw InvalidArgument(
        fmt::format("output: shape {} is wrong for the {} transform of {}{}{}. Give it shape {}.",
                    to_string(output.shape), name_of(problem.kind), to_string(input.shape),
                    options.size.empty() && options.crop.empty() ? "" : " with this size and crop",
                    options.reduce.empty() ? "" : ", reduced", to_string(needed)));
  }
  if (problem.store.chain.touches_memory) check_output_is_distinct(problem.output);
  problem.scale = scale_of(problem, options.norm);
  problem.norm = options.norm;
  problem.scratch_limit = options.scratch_limit;
  problem.allows_in_place = !problem.sums() && lines_coincide(problem);
  const bool has_pointers = input.data != nullptr && output.data != nullptr;
  if (has_pointers || options.in_place) {
    problem.in_place =
        check_placement(problem, has_pointers ? input.data : output.data, output.data);
  }
  return problem;
}

const char* name_of(Kind kind) {
  return std::array{"C2C", "R2C", "C2R", "DCT", "DST"}.at(static_cast<std::size_t>(kind));
}

const char* name_of(Direction direction) {
  return direction == Direction::forward ? "forward" : "inverse";
}

}  // namespace tilefft
