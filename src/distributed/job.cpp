#include "distributed/job.hpp"

#include <fmt/format.h>

#include "problem/problem.hpp"
#include "tilefft/functions.hpp"

namespace tilefft::distributed {
namespace {

using tilefft::to_string;

/// After the store steps. A number stands in for each array, which is only this rank's part.
DType stored_type(const Job& job) {
  tilefft::Options options = job.transform;
  for (Step& step : options.store) {
    if (step.type == Step::Type::multiply)
      step = steps::scale({1, is_complex(step.array.dtype) ? 1.0 : 0.0});
  }
  return output_type({nullptr, job.input.dtype, job.input.shape}, options);
}

/// Sets the transform, and the output's type and shape. `given` is the shape of the output boxes.
void add_transform(Job& job, const Options& options, const Dims* given) {
  const Kind kind = *options.kind;
  const bool is_forward = options.direction == Direction::forward;
  job.round_bytes = options.round_bytes;
  job.transform = {.axes = options.axes,
                   .size = options.size,
                   .offset = options.offset,
                   .crop = options.crop,
                   .fft_order = options.fft_order,
                   .norm = options.norm.value_or(is_forward ? Norm::backward : Norm::forward),
                   .load = options.load,
                   .store = options.store,
                   .filter = options.filter,
                   .direction = options.direction,
                   .kind = kind,
                   .effort = options.effort,
                   .workers = options.workers};
  Dims& size = job.transform.size;
  const bool adds_one = kind == Kind::c2r && options.last_axis_parity == Parity::odd &&
                        (size.empty() || size.back() == -1);
  if (adds_one) {
    while (size.size() < options.axes.size()) size.push_back(-1);
    size[size.size() - 1] = 2 * job.input.shape[options.axes.back()] - 1;
  }
  const std::vector<TransformAxis> axes = resolve_axes(
      job.input.shape, options.last_axis_parity ? nullptr : given, job.transform, kind);
  size = {};
  for (const TransformAxis& axis : axes) size.push_back(axis.length);
  job.output.shape = result_shape(job.input.shape, axes);
  job.output.dtype = stored_type(job);
  if (job.has_filter()) {
    job.spectrum = {complex_type_of(job.input.dtype), job.input.shape, {}, {}};
    for (const TransformAxis& axis : axes) job.spectrum.shape[axis.axis] = axis.length;
    if (kind == Kind::r2c) job.spectrum.shape[axes.back().axis] = axes.back().length / 2 + 1;
    checked_layout({nullptr, job.spectrum.dtype, job.spectrum.shape}, "size");
  }
  checked_layout({nullptr, job.output.dtype, job.output.shape}, "size");
}

void check_has_elements(const Spread& input) {
  if (checked_layout({nullptr, input.dtype, input.shape}, "shape").elements > 0) return;
  throw InvalidArgument(
      fmt::format("shape: the global array is {}, so no rank has an element. Give it some.",
                  to_string(input.shape)));
}

/// `type` is that of its values before any step.
Spread in_slabs(Spread spread, DType type, Slab slab, int ranks, const Job& job) {
  const int last = spread.shape.size() - 1;
  spread.boxes.clear();
  for (int rank = 0; rank < ranks; ++rank)
    spread.boxes.push_back(slab.box(rank, ranks, spread.shape));
  spread.origin = spread.boxes[0].lower;
  spread.pads_rows = !is_complex(type) && job.transform.axes.back() == last && slab.axis != last;
  return spread;
}

/// The first two transformed axes are each other's. A batch axis needs none.
Slab complement_of(Slab slab, Dims axes, int rank) {
  if (!is_listed(axes, slab.axis)) return slab;
  std::ranges::sort(axes);
  if (axes.size() == 1) return {rank == 1 ? 0 : (slab.axis == 0 ? 1 : 0)};
  if (slab.axis == axes[0] || slab.axis == axes[1])
    return {static_cast<int>(axes[0] + axes[1] - slab.axis)};
  throw InvalidArgument(fmt::format(
      "distribution: a slab on axis {} has no complement. Split axis {} or {}, or give boxes.",
      slab.axis, axes[0], axes[1]));
}

Box moved(Box box, const Dims& step, int sign) {
  for (int axis = 0; axis < step.size(); ++axis) {
    box.lower[axis] += sign * step[axis];
    box.upper[axis] += sign * step[axis];
  }
  return box;
}

Spread in_boxes(DType type, Tiling boxes, const char* side) {
  const Box bounds = bounding_box(boxes);
  const std::int64_t count = checked_product(bounds.shape(), "distribution");
  std::int64_t covered = 0;
  for (Box& box : boxes) {
    covered += box.count();
    box = moved(box, bounds.lower, -1);
  }
  if (covered != count) {
    throw InvalidArgument(
        fmt::format("distribution: the {} boxes leave a hole: they cover {} of the {} elements of "
                    "{}. Give each element to one rank.",
                    side, covered, count, to_string(bounds)));
  }
  return {type, bounds.shape(), std::move(boxes), bounds.lower};
}

std::size_t most_bytes(const Spread& spread) {
  std::int64_t most = 0;
  for (std::size_t rank = 0; rank < spread.boxes.size(); ++rank) {
    const View view = spread.view_of(static_cast<int>(rank), cpu());
    if (!is_empty(spread.boxes[rank])) most = std::max(most, view.shape[0] * view.strides[0]);
  }
  return most * size_of(spread.dtype);
}

/// In whole complex elements, if it starts or ends with those.
std::size_t buffer_for(std::size_t bytes, const Job& job) {
  const std::size_t element = size_of(job.input.dtype);
  return (bytes + element - 1) / element * element;
}

void check_steps(const std::vector<Step>& steps, const char* side) {
  for (const Step& step : steps) {
    const char* refusal = step.type == Step::Type::callback  ? "callback. Use multiply"
                          : step.type == Step::Type::detrend ? "detrend. Subtract the trend first"
                          : step.type == Step::Type::add_to_output
                              ? "add_to_output, since it is in place. Add afterwards"
                              : nullptr;
    if (refusal != nullptr)
      throw InvalidArgument(fmt::format("{}: a distributed transform takes no {}.", side, refusal));
  }
}

}  // namespace

DType Job::result_type() const {
  const bool is_real = transform.kind == (has_filter() ? Kind::r2c : Kind::c2r);
  return is_real ? real_type_of(input.dtype) : complex_type_of(input.dtype);
}

View Spread::view_of(int rank, Device device) const {
  Dims room = boxes[rank].shape();
  if (pads_rows) room[room.size() - 1] = 2 * (room.back() / 2 + 1);
  View view(nullptr, dtype, room, {}, device);
  view.shape = boxes[rank].shape();
  return view;
}

Local Spread::local(int rank, Device device) const {
  return {view_of(rank, device), moved(boxes[rank], origin, 1), shape};
}

Options resolved_options(DType type, int rank, Options options) {
  if (type != working_type(type)) {
    throw InvalidArgument(fmt::format(
        "dtype: a distributed transform takes no {}. Use float or double, real or complex.",
        name_of(type)));
  }
  const Kind kind = options.kind.value_or(is_complex(type) ? Kind::c2c : Kind::r2c);
  if (kind >= Kind::dct)
    throw InvalidArgument("kind: a DCT or DST cannot be distributed. Use C2C, R2C or C2R.");
  if (is_complex(type) == (kind == Kind::r2c)) {
    throw InvalidArgument(
        fmt::format("dtype: it is {}, but {} takes {} input. Change one of the two.", name_of(type),
                    name_of(kind), kind == Kind::r2c ? "real" : "complex"));
  }
  if (options.workers == 0)
    throw InvalidArgument("workers: 0 threads can do nothing. Use 1 or more, or -1 for every CPU.");
  options.kind = kind;
  options.direction =
      options.direction.value_or(kind == Kind::c2r ? Direction::inverse : Direction::forward);
  check_steps(options.load, "load");
  check_steps(options.store, "store");
  if (options.filter && options.direction == Direction::inverse) {
    throw InvalidArgument(
        "filter: it goes between a forward transform and its inverse, so the job cannot start with "
        "an inverse. Use the forward direction.");
  }
  options.axes = listed_axes(rank, {.axes = options.axes, .size = options.size});
  if (options.axes.size() > max_transform_axes) {
    throw InvalidArgument(
        fmt::format("axes: {} are more than {}. List those to transform; the rest are batch.",
                    to_string(options.axes), max_transform_axes));
  }
  return options;
}

Job slab_job(DType type, const Dims& global_shape, Device device, Slab slab, int ranks,
             const Options& options) {
  Job job{.input = {type, global_shape, {}, {}}, .output = {}, .device = device, .transform = {}};
  check_has_elements(job.input);
  add_transform(job, options, nullptr);
  const Slab other = complement_of(slab, options.axes, global_shape.size());
  const auto input = [&](Slab each) { return in_slabs(job.input, type, each, ranks, job); };
  const auto output = [&](Slab each) {
    return in_slabs(job.output, job.result_type(), each, ranks, job);
  };
  job.buffer_bytes = buffer_for(std::max({most_bytes(input(slab)), most_bytes(input(other)),
                                          most_bytes(output(slab)), most_bytes(output(other))}),
                                job);
  job.input = input(slab);
  job.output = output(options.reshape || job.has_filter() ? slab : other);
  if (job.has_filter())
    job.spectrum = in_slabs(job.spectrum, job.spectrum.dtype, other, ranks, job);
  return job;
}

Job box_job(DType type, const Tiling& inputs, const Tiling& outputs, Device device,
            const Options& options) {
  Job job{
      .input = in_boxes(type, inputs, "input"), .output = {}, .device = device, .transform = {}};
  check_has_elements(job.input);
  Spread given = in_boxes(type, outputs, "output");
  add_transform(job, options, &given.shape);
  if (given.shape != job.output.shape) {
    throw InvalidArgument(fmt::format(
        "distribution: the output boxes span {}, but the result of {} is {}. Tile that shape.",
        to_string(given.shape), to_string(job.input.shape), to_string(job.output.shape)));
  }
  given.dtype = job.output.dtype;
  job.output = std::move(given);
  job.buffer_bytes = buffer_for(std::max(most_bytes(job.input), most_bytes(job.output)), job);
  return job;
}

Job move_job(DType type, const Tiling& inputs, const Tiling& outputs, Device device) {
  Job job{in_boxes(type, inputs, "input"), in_boxes(type, outputs, "output"), device, {}};
  check_has_elements(job.input);
  if (bounding_box(inputs) != bounding_box(outputs)) {
    throw InvalidArgument(fmt::format(
        "distribution: the input boxes span {}, but the output boxes {}. Tile one box with both.",
        to_string(bounding_box(inputs)), to_string(bounding_box(outputs))));
  }
  job.buffer_bytes = most_bytes(job.output);
  return job;
}

}  // namespace tilefft::distributed
