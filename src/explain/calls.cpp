#include "explain/calls.hpp"

#include <cstdlib>
#include <limits>

#include "explain/words.hpp"

namespace tilefft::explaining {
namespace {

/// The type that a library would transform on this side.
DType plain_type(const Side& side) {
  const DType real = real_type(side.problem.compute);
  const bool is_real =
      side.problem.is_trig() || side.problem.kind == (side.is_input ? Kind::r2c : Kind::c2r);
  return is_real ? real : complex_type_of(real);
}

/// What the job asks of a side that a plain transform does not do.
std::vector<std::string> extras_of(const Side& side) {
  const Problem& problem = side.problem;
  std::vector<std::string> extras;
  Dims shortened;
  Dims rotated;
  for (const TransformAxis& axis : problem.axes) {
    if (side.is_whole(axis)) continue;
    (side.arc(axis).count() < side.length(axis) ? shortened : rotated).push_back(axis.axis);
  }
  const bool is_filtered = !side.is_input && problem.has_filter();
  if (is_filtered) extras.emplace_back("apply a filter and the inverse");
  if (!shortened.empty())
    extras.push_back((side.is_input ? "pad " : "crop ") + named_axes(shortened));
  if (!rotated.empty()) extras.push_back("rotate " + named_axes(rotated));
  if (side.is_input && problem.load.chain.trend_terms > 0) extras.emplace_back("detrend");
  if ((side.is_input ? problem.load : problem.store).chain.steps.size > 0) {
    extras.emplace_back(side.is_input ? "run load steps" : "run store steps");
  }
  if (side.layout().dtype != plain_type(side) && !is_filtered) {
    extras.push_back(fmt::format("{} {} in a {} transform", side.is_input ? "read" : "write",
                                 name_of(side.layout().dtype), name_of(problem.kind)));
  }
  if (!side.is_input && problem.second) {
    extras.emplace_back("multiply the spectra of two inputs (transform each)");
  }
  if (!side.is_input && !problem.reduced.empty()) {
    extras.push_back(
        fmt::format("take the {} over {}", reduction_name(problem), named_axes(problem.reduced)));
  }
  if (problem.kind == (side.is_input ? Kind::c2r : Kind::r2c) &&
      (problem.direction == Direction::inverse) != side.is_input) {
    extras.push_back(fmt::format("run {} {} (conjugate the spectrum)", name_of(problem.kind),
                                 side.is_input ? "forward" : "backward"));
  }
  return extras;
}

/// Whether `outer` steps just past the whole of `inner`, on both sides.
bool continues(const PlainAxis& outer, const PlainAxis& inner) {
  return outer.stride[0] == inner.stride[0] * inner.n &&
         outer.stride[1] == inner.stride[1] * inner.n;
}

}  // namespace

PlainJob::PlainJob(const Problem& job)
    : problem(job), obstacles{extras_of({job, true}), extras_of({job, false})} {
  const auto strides_of = [&](std::int64_t axis) {
    return std::array{problem.input.strides[axis], problem.output.strides[axis]};
  };
  const bool is_real = problem.halves();
  for (const TransformAxis& axis : problem.axes) {
    const bool is_last = &axis == &problem.axes.back();
    if (axis.length == 1 && !(is_last && (is_real || axes.empty()))) continue;
    PlainAxis& added = axes.emplace_back(
        PlainAxis{axis.axis, axis.length, {axis.length, axis.length}, strides_of(axis.axis)});
    if (is_last && is_real) added.length[problem.kind == Kind::r2c ? 1 : 0] = axis.length / 2 + 1;
    if (axis.length == 1) added.stride = {1, 1};
  }
  for (const std::int64_t axis : batch_axes(problem)) {
    const std::int64_t n = problem.input.shape[axis];
    if (n != 1) batch.push_back({static_cast<int>(axis), n, {n, n}, strides_of(axis)});
  }
  // A staged side takes its order from the other.
  const int leader = !obstacles[0].empty() && obstacles[1].empty() ? 1 : 0;
  const auto slowest_first = [&](const PlainAxis& axis) { return -std::abs(axis.stride[leader]); };
  std::ranges::stable_sort(axes.begin(), axes.end() - (is_real ? 1 : 0), {}, slowest_first);
  std::ranges::stable_sort(batch, {}, slowest_first);
  for (const int side : {0, 1}) {
    if (!obstacles[side].empty()) pack(side);
  }
}

void PlainJob::stage(int side, std::string why) {
  obstacles[side].push_back(std::move(why));
  pack(side);
}

void PlainJob::pack(int side) {
  std::int64_t stride = 1;
  for (std::vector<PlainAxis>* group : {&axes, &batch}) {
    for (auto axis = group->rbegin(); axis != group->rend(); ++axis) {
      axis->stride[side] = stride;
      stride *= std::max<std::int64_t>(axis->length[side], 1);
    }
  }
}

std::vector<PlainAxis> PlainJob::merged_batch() const {
  std::vector<PlainAxis> merged;
  for (auto axis = batch.rbegin(); axis != batch.rend(); ++axis) {
    const auto inner = std::ranges::find_if(
        merged, [&](const PlainAxis& other) { return continues(*axis, other); });
    if (inner == merged.end()) {
      merged.insert(merged.begin(), *axis);
    } else {
      inner->n *= axis->n;
    }
  }
  if (merged.empty()) {
    // One transform needs no distance, but a library may check that it has one.
    const auto extent = [&](int side) {
      return std::max<std::int64_t>(std::abs(axes[0].stride[side]), 1) * axes[0].length[side];
    };
    merged.push_back({0, 1, {1, 1}, {extent(0), extent(1)}});
  }
  std::ranges::stable_sort(merged, {}, &PlainAxis::n);
  return merged;
}

std::string PlainJob::misfit(int side) const {
  for (std::size_t i = 1; i < axes.size(); ++i) {
    const std::int64_t outer = axes[i - 1].stride[side];
    const std::int64_t inner = axes[i].stride[side];
    if (inner != 0 && outer % inner == 0 && outer / inner >= axes[i].length[side]) continue;
    return fmt::format(
        "nest axis {} (stride {}) in axis {} (stride {}) of the {}: the second stride must be the "
        "first times a whole number of at least {}",
        axes[i].axis, inner, axes[i - 1].axis, outer, side == 0 ? "input" : "output",
        axes[i].length[side]);
  }
  return "";
}

PlanMany PlainJob::arguments(const PlainAxis& howmany) const {
  PlanMany many{.howmany = howmany.n,
                .kind = problem.kind,
                .is_double = problem.compute == Scalar::float64,
                .direction = problem.direction,
                .in_place = problem.in_place && obstacles[0].empty() && obstacles[1].empty()};
  for (const PlainAxis& axis : axes) many.n.push_back(axis.n);
  for (const int side : {0, 1}) {
    // No address uses the first entry. It is the enclosing array's length, where that shows.
    const std::int64_t outer = axes[0].stride[side];
    const bool shows = outer > 0 && howmany.stride[side] % outer == 0;
    Dims embed{std::max(axes[0].length[side], shows ? howmany.stride[side] / outer : 0)};
    for (std::size_t i = 1; i < axes.size(); ++i) {
      embed.push_back(axes[i - 1].stride[side] / axes[i].stride[side]);
    }
    (side == 0 ? many.input : many.output) = {embed, axes.back().stride[side],
                                              howmany.stride[side]};
  }
  return many;
}

bool PlainJob::is_wide() const {
  std::int64_t points = 1;
  std::array<std::int64_t, 2> reach{};
  for (const std::vector<PlainAxis>* group : {&axes, &batch}) {
    for (const PlainAxis& axis : *group) {
      points *= std::max<std::int64_t>(axis.n, 1);
      for (const int side : {0, 1}) {
        reach[side] = std::max(reach[side], std::abs(axis.stride[side]) * axis.length[side]);
      }
    }
  }
  return std::max({points, reach[0], reach[1]}) > std::numeric_limits<int>::max();
}

const char* PlainJob::pointer(int side) const {
  if (obstacles[side].empty()) return side == 0 ? "input" : "output";
  return side == 0 ? "staged_input" : "staged_output";
}

LibraryCall PlainJob::begin_call(std::string_view library) const {
  LibraryCall call;
  for (const int side : {0, 1}) {
    if (obstacles[side].empty()) continue;
    Dims shape = problem.input.shape;
    Dims strides = shape;
    std::fill(shape.begin(), shape.end(), 1);
    std::fill(strides.begin(), strides.end(), 0);
    for (const std::vector<PlainAxis>* group : {&axes, &batch}) {
      for (const PlainAxis& axis : *group) {
        shape[axis.axis] = axis.length[side];
        strides[axis.axis] = axis.stride[side];
      }
    }
    call.reason += fmt::format("{}{} cannot {}. {} {}, {}{}.", call.reason.empty() ? "" : " ",
                               library, fmt::join(obstacles[side], ", nor "),
                               side == 0 ? "First fill" : "Transform into", pointer(side),
                               describe(plain_type({problem, side == 0}), shape, strides),
                               side == 0 ? "" : ", and make the output from that");
  }
  if (problem.in_place && call.reason.empty())
    call.notes.emplace_back("Both pointers are one address.");
  if (problem.scale != 1) {
    call.notes.push_back(fmt::format("It does not scale: multiply by {:.9g}.", problem.scale));
  }
  if (problem.kind == Kind::c2r && !problem.in_place && obstacles[0].empty()) {
    call.notes.emplace_back("C2R may overwrite its input.");
  }
  return call;
}

std::string declare_arrays(const PlanMany& arguments, std::string_view type) {
  return fmt::format("{} n[] = {}, inembed[] = {}, onembed[] = {};\n", type, braced(arguments.n),
                     braced(arguments.input.embed.value_or(Dims{})),
                     braced(arguments.output.embed.value_or(Dims{})));
}

std::string side_arguments(const PlanMany& arguments, int side) {
  const PlanMany::Side& numbers = side == 0 ? arguments.input : arguments.output;
  return fmt::format("{0}nembed, /*{0}stride*/ {1}, /*{0}dist*/ {2}", side == 0 ? 'i' : 'o',
                     numbers.stride.value_or(1), numbers.distance.value_or(0));
}

}  // namespace tilefft::explaining
