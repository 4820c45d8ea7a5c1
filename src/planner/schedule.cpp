#include "planner/schedule.hpp"

#include <cstdlib>
#include <functional>
#include <utility>

#include "planner/batch.hpp"
#include "planner/route.hpp"

namespace tilefft {
namespace {

bool fits(const Dims& shape, const Dims& box) {
  return std::equal(shape.begin(), shape.end(), box.begin(), std::less_equal{});
}

bool is_even(const Run& run) { return run.first % 2 == 0 && run.count % 2 == 0 && run.at % 2 == 0; }

class Scheduler {
 public:
  Scheduler(const Problem& problem, const Hardware* hardware)
      : problem_(problem),
        rank_(problem.input.shape.size()),
        route_(choose_route(problem, hardware)),
        working_type_(problem.is_double ? DType::complex128 : DType::complex64) {
    place_stops();
    for (int axis = 0; axis < rank_; ++axis) {
      strides_[Buffer::input].push_back(problem.input.byte_stride(axis));
      strides_[Buffer::output].push_back(problem.output.byte_stride(axis));
      strides_[Buffer::scratch].push_back(0);
      fastest_first_.push_back(rank_ - 1 - axis);
    }
    // An axis that is cropped to one element has no stride in the output.
    const auto distance = [&](std::int64_t axis) {
      return std::abs(
          (problem.output.shape[axis] > 1 ? problem.output : problem.input).strides[axis]);
    };
    std::stable_sort(fastest_first_.begin(), fastest_first_.end(),
                     [&](auto a, auto b) { return distance(a) < distance(b); });
  }

  Schedule run() {
    Schedule schedule;
    schedule.writes_input = std::count(stops_.begin(), stops_.end(), Buffer::input) > 1;
    // The extents of a chunk along the batch axes.
    Dims chunk = problem_.output.shape;
    if (const Dims box = scratch_box(); !box.empty())
      schedule.scratch_bytes = lay_out_scratch(box, chunk);

    std::vector<BatchAxis> loops;
    int ragged = -1;
    for (int axis = 0; axis < rank_; ++axis) {
      const std::int64_t length = problem_.output.shape[axis];
      loops.push_back(
          {length / chunk[axis],
           Offsets{}.plus(chunk[axis], strides_of(axis, Buffer::input, Buffer::output))});
      if (length % chunk[axis] != 0) ragged = axis;
    }
    schedule.sweeps.push_back({make_batch(loops), make_passes(chunk)});
    if (ragged >= 0) {
      const BatchAxis whole = std::exchange(loops[ragged], {});
      chunk[ragged] = problem_.output.shape[ragged] % chunk[ragged];
      schedule.sweeps.push_back({make_batch(loops), make_passes(chunk)});
      schedule.sweeps.back().chunks.origin = Offsets{}.plus(whole.length, whole.stride);
    }
    return schedule;
  }

 private:
  bool is_batch(std::int64_t axis) const {
    return std::none_of(problem_.axes.begin(), problem_.axes.end(),
                        [&](const TransformAxis& other) { return other.axis == axis; });
  }

  /// Where the array is before each pass, and after the last.
  void place_stops() {
    const bool output_is_free = problem_.output.dtype == working_type_ &&
                                problem_.store.chain.touches_memory &&
                                !problem_.store.reads_output();
    const bool input_is_free = problem_.in_place && problem_.input.dtype == working_type_ &&
                               !problem_.store.reads_output();
    stops_.push_back(Buffer::input);
    for (std::size_t i = 0; i + 1 < route_.size(); ++i) {
      const Dims& shape = route_[i].back().after;
      stops_.push_back(output_is_free && fits(shape, problem_.output.shape) ? Buffer::output
                       : input_is_free && fits(shape, problem_.input.shape) ? Buffer::input
                                                                            : Buffer::scratch);
    }
    stops_.push_back(Buffer::output);
  }

  /// The smallest box that holds every stop in scratch. Empty if there is none.
  Dims scratch_box() const {
    Dims box;
    for (std::size_t i = 0; i < route_.size(); ++i) {
      if (stops_[i + 1] != Buffer::scratch) continue;
      const Dims& shape = route_[i].back().after;
      if (box.empty()) box = shape;
      for (int axis = 0; axis < rank_; ++axis) box[axis] = std::max(box[axis], shape[axis]);
    }
    return box;
  }

  /// Shrinks the chunk to fit the limit, slowest batch axes first, and packs the scratch in the
  /// order of the output. Returns its bytes.
  std::size_t lay_out_scratch(const Dims& box, Dims& chunk) {
    std::size_t bytes = size_of(working_type_);
    for (const TransformAxis& axis : problem_.axes)
      bytes *= std::max<std::int64_t>(box[axis.axis], 1);
    for (const std::int64_t axis : fastest_first_) {
      if (!is_batch(axis)) continue;
      const std::size_t room = std::max<std::size_t>(problem_.scratch_limit / bytes, 1);
      chunk[axis] = static_cast<std::int64_t>(std::min<std::size_t>(room, box[axis]));
      bytes *= chunk[axis];
    }
    std::int64_t stride = size_of(working_type_);
    for (const std::int64_t axis : fastest_first_) {
      strides_[Buffer::scratch][axis] = stride;
      stride *= is_batch(axis) ? chunk[axis] : box[axis];
    }
    return bytes;
  }

  Offsets strides_of(int axis, Buffer source, Buffer sink) const {
    Offsets stride{{strides_[source][axis], strides_[sink][axis]}};
    for (int lane = narrow_lanes; lane < Lane::count; ++lane) {
      if (problem_.lanes[lane].name != nullptr)
        stride.at[lane] = problem_.lanes[lane].strides[axis];
    }
    return stride;
  }

  std::vector<Pass> make_passes(const Dims& chunk) const {
    std::vector<Pass> passes;
    for (std::size_t i = 0; i < route_.size(); ++i) passes.push_back(make_pass(i, chunk));
    return passes;
  }

  Pass make_pass(std::size_t index, const Dims& chunk) const {
    const std::vector<Leg>& legs = route_[index];
    const bool is_first = index == 0;
    const bool is_last = index + 1 == route_.size();
    Pass pass;
    pass.is_double = problem_.is_double;
    pass.source = stops_[index];
    pass.sink = stops_[index + 1];
    pass.factors = make_factors(is_first, is_last);

    std::vector<BatchAxis> others;
    for (const std::int64_t axis : fastest_first_) {
      const Offsets stride = strides_of(axis, pass.source, pass.sink);
      if (std::any_of(legs.begin(), legs.end(), [&](const Leg& leg) { return leg.axis == axis; })) {
        pass.slots.push_back({static_cast<int>(axis), stride});
      } else {
        others.push_back({is_batch(axis) ? chunk[axis] : legs[0].before[axis], stride});
      }
    }
    pass.batch = make_batch(others, pass.slots[0].stride);

    for (const Leg& leg : legs) {
      PassLeg& added = pass.legs.emplace_back(PassLeg{0, leg.form});
      for (std::size_t slot = 0; slot < pass.slots.size(); ++slot) {
        added.lengths[slot] = leg.before[pass.slots[slot].axis];
        if (pass.slots[slot].axis == leg.axis) added.slot = static_cast<int>(slot);
      }
      for (LineSide* side : {&added.form.source, &added.form.sink}) {
        side->scalar = scalar_of(working_type_);
        side->paired = side->on_chip = true;
      }
    }
    place_side(pass.legs.front().form, &LineForm::source, legs.front().axis, pass.source,
               is_first ? problem_.input.dtype : working_type_,
               is_first ? problem_.load.chain : Chain{});
    place_side(pass.legs.back().form, &LineForm::sink, legs.back().axis, pass.sink,
               is_last ? problem_.output.dtype : working_type_,
               is_last ? problem_.store.chain : Chain{});
    return pass;
  }

  void place_side(LineForm& form, LineSide LineForm::*which, int line_axis, Buffer buffer,
                  DType type, const Chain& chain) const {
    const Dims& strides = strides_[buffer];
    LineSide& side = form.*which;
    side.scalar = scalar_of(type);
    side.real = !is_complex(type);
    side.contiguous = strides[line_axis] == size_of(type);
    side.on_chip = false;
    side.chain = chain;
    if (chain.rank > 0) form.axis = line_axis;
    if (!side.real) return;
    side.paired = side.packing == Packing::pairs && side.contiguous && is_even(side.window.head) &&
                  is_even(side.window.wrapped);
    for (int axis = 0; axis < rank_; ++axis) {
      side.paired = side.paired && (axis == line_axis || strides[axis] % (2 * size_of(type)) == 0);
    }
  }

  /// Between passes, the data of an inverse stays conjugated.
  PassFactors<double> make_factors(bool is_first, bool is_last) const {
    const bool inverse = problem_.direction == Direction::inverse;
    PassFactors<double> factors;
    if (is_first && inverse) factors.read_imaginary = -1;
    if (!is_last) return factors;
    // Folding pairs of reals gives twice their spectrum.
    const bool doubled = route_.front().front().form.source.packing == Packing::pairs;
    const bool conjugated = inverse || problem_.has_filter() ||
                            route_.back().back().form.sink.packing == Packing::pairs;
    factors.write_real = doubled ? problem_.scale / 2 : problem_.scale;
    factors.write_imaginary = conjugated ? -factors.write_real : factors.write_real;
    return factors;
  }

  const Problem& problem_;
  int rank_;
  Route route_;
  DType working_type_;
  std::vector<Buffer> stops_;
  /// In bytes.
  PerBuffer<Dims> strides_;
  Dims fastest_first_;
};

}  // namespace

Schedule make_schedule(const Problem& problem, const Hardware* hardware) {
  return problem.output.elements == 0 ? Schedule{} : Scheduler(problem, hardware).run();
}

bool is_paired(const Problem& problem, const void* input, const void* output) {
  const auto aligned = [](const void* data, const Layout& layout) {
    const std::uintptr_t pair_bytes = 2 * bytes_of(scalar_of(layout.dtype));
    return (reinterpret_cast<std::uintptr_t>(data) & (pair_bytes - 1)) == 0;
  };
  return aligned(input, problem.input) && aligned(output, problem.output);
}

Pass without_pairing(Pass pass) {
  if (pass.source != Buffer::scratch) pass.legs.front().form.source.paired = false;
  if (pass.sink != Buffer::scratch) pass.legs.back().form.sink.paired = false;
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
