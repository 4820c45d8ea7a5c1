#include "planner/schedule.hpp"

#include <cstdlib>
#include <functional>
#include <utility>

#include "planner/axis_order.hpp"
#include "planner/batch.hpp"

namespace tilefft {
namespace {

/// The array before or after a pass.
struct Stop {
  Buffer buffer = Buffer::input;
  Dims shape;
};

bool fits(const Dims& shape, const Dims& box) {
  return std::equal(shape.begin(), shape.end(), box.begin(), std::less_equal{});
}

bool is_even(const Run& run) { return run.first % 2 == 0 && run.count % 2 == 0 && run.at % 2 == 0; }

class Scheduler {
 public:
  explicit Scheduler(const Problem& problem)
      : problem_(problem),
        rank_(problem.input.shape.size()),
        axes_(order_axes(problem)),
        complex_bytes_(size_of(complex_type_of(problem.output.dtype))) {
    place_stops();
    for (int axis = 0; axis < rank_; ++axis) {
      strides_[Buffer::input].push_back(problem.input.byte_stride(axis));
      strides_[Buffer::output].push_back(problem.output.byte_stride(axis));
      strides_[Buffer::scratch].push_back(0);
      fastest_first_.push_back(axis);
    }
    std::stable_sort(fastest_first_.begin(), fastest_first_.end(), [&](auto a, auto b) {
      return std::abs(problem.output.strides[a]) < std::abs(problem.output.strides[b]);
    });
  }

  Schedule run() {
    Schedule schedule;
    schedule.writes_input = std::any_of(stops_.begin() + 1, stops_.end(), [](const Stop& stop) {
      return stop.buffer == Buffer::input;
    });
    // The extents of a chunk along the batch axes.
    Dims chunk = problem_.output.shape;
    if (Dims box = scratch_box(); !box.empty()) {
      schedule.scratch_bytes = lay_out_scratch(box, chunk);
    }

    std::vector<BatchAxis> loops;
    int ragged = -1;
    for (int axis = 0; axis < rank_; ++axis) {
      const std::int64_t length = problem_.output.shape[axis];
      loops.push_back({length / chunk[axis],
                       {strides_[Buffer::input][axis] * chunk[axis],
                        strides_[Buffer::output][axis] * chunk[axis]}});
      if (length % chunk[axis] != 0) ragged = axis;
    }
    schedule.sweeps.push_back({{}, make_batch(loops), make_passes(chunk)});
    if (ragged >= 0) {
      const BatchAxis whole = std::exchange(loops[ragged], {});
      chunk[ragged] = problem_.output.shape[ragged] % chunk[ragged];
      schedule.sweeps.push_back(
          {{whole.length * whole.stride.source, whole.length * whole.stride.sink},
           make_batch(loops),
           make_passes(chunk)});
    }
    return schedule;
  }

 private:
  bool is_batch(std::int64_t axis) const {
    return std::none_of(axes_.begin(), axes_.end(),
                        [&](const TransformAxis& other) { return other.axis == axis; });
  }

  void place_stops() {
    Dims shape = problem_.output.shape;
    for (const TransformAxis& axis : axes_) shape[axis.axis] = axis.input.extent();
    stops_.push_back({Buffer::input, shape});
    for (const TransformAxis& axis : axes_) {
      shape[axis.axis] = axis.output.count();
      Buffer buffer = Buffer::scratch;
      if (&axis == &axes_.back() ||
          (problem_.kind != Kind::c2r && fits(shape, problem_.output.shape))) {
        buffer = Buffer::output;
      } else if (problem_.kind == Kind::c2r && problem_.in_place &&
                 fits(shape, problem_.input.shape)) {
        buffer = Buffer::input;
      }
      stops_.push_back({buffer, shape});
    }
  }

  /// The smallest box that holds every stop in scratch. Empty if there is none.
  Dims scratch_box() const {
    Dims box;
    for (const Stop& stop : stops_) {
      if (stop.buffer != Buffer::scratch) continue;
      if (box.empty()) box = stop.shape;
      for (int axis = 0; axis < rank_; ++axis) box[axis] = std::max(box[axis], stop.shape[axis]);
    }
    return box;
  }

  /// Shrinks the chunk to fit the limit, slowest batch axes first, and packs the scratch in the
  /// order of the output. Returns its bytes.
  std::size_t lay_out_scratch(const Dims& box, Dims& chunk) {
    std::size_t bytes = complex_bytes_;
    for (const TransformAxis& axis : axes_) bytes *= std::max<std::int64_t>(box[axis.axis], 1);
    for (const std::int64_t axis : fastest_first_) {
      if (!is_batch(axis)) continue;
      const std::size_t room = std::max<std::size_t>(problem_.scratch_limit / bytes, 1);
      chunk[axis] = static_cast<std::int64_t>(std::min<std::size_t>(room, box[axis]));
      bytes *= chunk[axis];
    }
    std::int64_t stride = complex_bytes_;
    for (const std::int64_t axis : fastest_first_) {
      strides_[Buffer::scratch][axis] = stride;
      stride *= is_batch(axis) ? chunk[axis] : box[axis];
    }
    return bytes;
  }

  std::vector<Pass> make_passes(const Dims& chunk) const {
    std::vector<Pass> passes;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      Pass pass;
      pass.axis = axes_[i].axis;
      pass.is_double = problem_.is_double();
      pass.source = stops_[i].buffer;
      pass.sink = stops_[i + 1].buffer;
      pass.form = make_form(i);
      pass.factors = make_factors(pass.form.kind, i + 1 == axes_.size() ? problem_.scale : 1);

      std::vector<BatchAxis> others;
      for (int axis = 0; axis < rank_; ++axis) {
        const Offsets stride{strides_[pass.source][axis], strides_[pass.sink][axis]};
        if (axis == pass.axis) {
          pass.stride = stride;
        } else {
          others.push_back({is_batch(axis) ? chunk[axis] : stops_[i].shape[axis], stride});
        }
      }
      pass.batch = make_batch(others, pass.stride);
      passes.push_back(pass);
    }
    return passes;
  }

  LineForm make_form(std::size_t i) const {
    const TransformAxis& axis = axes_[i];
    const bool even = axis.length % 2 == 0;
    const bool real_source = i == 0 && !is_complex(problem_.input.dtype);
    const bool real_sink = i + 1 == axes_.size() && problem_.kind == Kind::c2r;
    LineKind kind = LineKind::complex;
    if (real_sink) kind = even ? LineKind::half_to_real : LineKind::hermitian;
    if (real_source && even && problem_.kind == Kind::r2c) kind = LineKind::real_to_half;

    LineForm form{kind, axis.length,
                  make_side(axis.input, real_source, stops_[i].buffer, axis.axis),
                  make_side(axis.output, real_sink, stops_[i + 1].buffer, axis.axis)};
    form.source.paired = form.source.paired && (!real_source || form.folds());
    form.sink.paired = form.sink.paired && (!real_sink || form.folds());
    return form;
  }

  LineSide make_side(const Window& window, bool real, Buffer buffer, int line_axis) const {
    const Dims& strides = strides_[buffer];
    LineSide side{window, real, strides[line_axis] == (real ? complex_bytes_ / 2 : complex_bytes_),
                  true};
    if (real) {
      side.paired = side.contiguous && is_even(window.head) && is_even(window.wrapped);
      for (int axis = 0; axis < rank_; ++axis) {
        side.paired = side.paired && (axis == line_axis || strides[axis] % complex_bytes_ == 0);
      }
    }
    return side;
  }

  PassFactors make_factors(LineKind kind, double scale) const {
    const double sign = problem_.direction == Direction::inverse ? -1 : 1;
    if (kind == LineKind::real_to_half) return {1, scale / 2, sign * scale / 2};
    if (kind == LineKind::half_to_real) return {sign, scale, -scale};
    return {sign, scale, sign * scale};
  }

  const Problem& problem_;
  int rank_;
  std::vector<TransformAxis> axes_;
  std::int64_t complex_bytes_;
  std::vector<Stop> stops_;
  /// In bytes.
  PerBuffer<Dims> strides_;
  Dims fastest_first_;
};

}  // namespace

Schedule make_schedule(const Problem& problem) {
  return problem.output.elements == 0 ? Schedule{} : Scheduler(problem).run();
}

Pass without_pairing(Pass pass) {
  pass.form.source.paired = pass.form.source.paired && pass.source == Buffer::scratch;
  pass.form.sink.paired = pass.form.sink.paired && pass.sink == Buffer::scratch;
  return pass;
}

std::int64_t Schedule::bytes_moved() const {
  std::int64_t bytes = 0;
  for (const Sweep& sweep : sweeps) {
    for (const Pass& pass : sweep.passes) bytes += sweep.chunks.count * pass.bytes_moved();
  }
  return bytes;
}

}  // namespace tilefft
