#include "planner/schedule.hpp"

#include <cstdlib>
#include <functional>
#include <span>
#include <utility>

#include "planner/batch.hpp"

#include "planner/route.hpp"
#include "planner/summation.hpp"

namespace tilefft {
namespace {

bool fits(const Dims& shape, const Dims& box) {
  return std::equal(shape.begin(), shape.end(), box.begin(), std::less_equal{});
}

bool is_even(const Run& run) { return run.first % 2 == 0 && run.count % 2 == 0 && run.at % 2 == 0; }

Batch with_slowest(Batch batch, const BatchAxis& axis) {
  if (batch.count == 1) batch.axes = {};
  batch.axes.push_back(axis);
  batch.count *= axis.length;
  return batch;
}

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
      strides_[Buffer::second].push_back(problem.second ? problem.second->byte_stride(axis) : 0);
      fastest_first_.push_back(rank_ - 1 - axis);
    }
    // An axis that is cropped to one element, or summed, has no stride in the output.
    const auto distance = [&](std::int64_t axis) {
      const bool by_output = problem.output.shape[axis] > 1 && !problem.sums();
      return std::abs((by_output ? problem.output : problem.input).strides[axis]);
    };
    std::stable_sort(fastest_first_.begin(), fastest_first_.end(),
                     [&](auto a, auto b) { return distance(a) < distance(b); });
  }

  Schedule run() {
    Schedule schedule;
    schedule.writes_input = std::count(stops_.begin(), stops_.end(), Buffer::input) > 1;
    schedule.term_count = problem_.term_count();
    // The extents of a chunk along the batch axes.
    Dims chunk = problem_.result_shape;
    lay_out_scratch(chunk, schedule);

    int ragged = -1;
    for (int axis = 0; axis < rank_; ++axis) {
      if (problem_.result_shape[axis] % chunk[axis] != 0) ragged = axis;
    }
    std::vector<BatchAxis> rounds;
    std::vector<BatchAxis> loops;
    const auto loop = [&](int axis) {
      return BatchAxis{
          problem_.result_shape[axis] / chunk[axis],
          Offsets{}.plus(chunk[axis], strides_of(axis, Buffer::input, Buffer::output))};
    };
    for (int axis = 0; axis < rank_; ++axis) {
      if (axis == ragged) continue;
      (problem_.sums() && !is_summed(axis) ? rounds : loops).push_back(loop(axis));
    }
    schedule.rounds = make_batch(rounds);
    Batch chunks = make_batch(loops);
    if (ragged < 0) {
      schedule.sweeps.push_back({chunks, make_passes(chunk)});
      return schedule;
    }
    const BatchAxis whole = loop(ragged);
    schedule.sweeps.push_back({with_slowest(chunks, whole), make_passes(chunk)});
    chunk[ragged] = problem_.result_shape[ragged] % chunk[ragged];
    chunks.origin = Offsets{}.plus(whole.length, whole.stride);
    schedule.sweeps.push_back({chunks, make_passes(chunk)});
    return schedule;
  }

 private:
  bool is_summed(std::int64_t axis) const { return is_listed(problem_.reduced, axis); }

  bool is_batch(std::int64_t axis) const {
    return std::none_of(problem_.axes.begin(), problem_.axes.end(),
                        [&](const TransformAxis& other) { return other.axis == axis; });
  }

  /// Where the array is before each pass, and after the last.
  void place_stops() {
    const bool output_is_free = !problem_.sums() && problem_.output.dtype == working_type_ &&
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
  /// order of the output. The sums count against the limit too.
  void lay_out_scratch(Dims& chunk, Schedule& schedule) {
    const Dims box = scratch_box();
    const std::size_t inputs = problem_.second ? 2 : 1;
    std::size_t bytes = box.empty() ? 0 : size_of(working_type_);
    std::size_t sum_bytes = problem_.sums() ? 2 * size_of(working_type_) : 0;
    for (const TransformAxis& axis : problem_.axes) {
      if (!box.empty()) bytes *= std::max<std::int64_t>(box[axis.axis], 1);
      sum_bytes *= axis.axis == route_.back().back().axis ? axis.length : axis.output.count();
    }
    const std::size_t limit = problem_.scratch_limit;
    for (const std::int64_t axis : fastest_first_) {
      if (!is_batch(axis)) continue;
      const std::size_t fixed = is_summed(axis) ? std::min(sum_bytes, limit) : 0;
      const std::size_t each = inputs * bytes + (is_summed(axis) ? 0 : sum_bytes);
      const std::size_t room = each == 0 ? chunk[axis] : (limit - fixed) / each;
      // Once one axis is cut the slower ones have length 1, so that only one can be ragged.
      const bool is_cut = chunk != problem_.result_shape;
      chunk[axis] =
          is_cut ? 1 : static_cast<std::int64_t>(std::clamp<std::size_t>(room, 1, chunk[axis]));
      bytes *= chunk[axis];
      if (!is_summed(axis)) sum_bytes *= chunk[axis];
    }
    const bool carries =
        std::any_of(problem_.reduced.begin(), problem_.reduced.end(),
                    [&](auto axis) { return chunk[axis] < problem_.result_shape[axis]; });
    schedule.second_at = bytes;
    schedule.carried_at = inputs * bytes;
    schedule.scratch_bytes = schedule.carried_at + (carries ? sum_bytes : 0);
    if (box.empty()) return;
    std::int64_t stride = size_of(working_type_);
    for (const std::int64_t axis : fastest_first_) {
      strides_[Buffer::scratch][axis] = stride;
      stride *= is_batch(axis) ? chunk[axis] : box[axis];
    }
    strides_[Buffer::second_scratch] = strides_[Buffer::scratch];
  }

  Offsets strides_of(int axis, Buffer source, Buffer sink, Buffer second = Buffer::second) const {
    Offsets stride{{strides_[source][axis], strides_[sink][axis], strides_[second][axis]}};
    for (int lane = narrow_lanes; lane < Lane::count; ++lane) {
      if (problem_.lanes[lane].name != nullptr)
        stride.at[lane] = problem_.lanes[lane].strides[axis];
    }
    return stride;
  }

  std::vector<Pass> make_passes(const Dims& chunk) const {
    std::vector<Pass> passes;
    for (std::size_t i = 0; i < route_.size(); ++i) {
      passes.push_back(make_pass(i, chunk, stops_[i], stops_[i + 1]));
      if (problem_.second && i + 1 < route_.size())
        passes.push_back(make_pass(i, chunk, second_stop(i), Buffer::second_scratch));
    }
    return passes;
  }

  static Buffer second_stop(std::size_t index) {
    return index == 0 ? Buffer::second : Buffer::second_scratch;
  }

  /// What lies between a pass and the next. Real values are spaced like complex ones.
  DType type_after(std::size_t index) const {
    if (index + 1 == route_.size()) return problem_.output.dtype;
    return route_[index].back().form.real_result ? real_type_of(working_type_) : working_type_;
  }

  Pass make_pass(std::size_t index, const Dims& chunk, Buffer source, Buffer sink) const {
    const std::vector<Leg>& legs = route_[index];
    const bool is_first = index == 0;
    const bool is_last = index + 1 == route_.size();
    const bool sums = is_last && problem_.sums();
    Pass pass;
    pass.is_double = problem_.is_double;
    pass.source = source;
    pass.sink = sink;
    if (sums && problem_.second) pass.second = second_stop(index);
    pass.factors = make_factors(index);

    std::vector<BatchAxis> others;
    std::vector<BatchAxis> terms;
    for (const std::int64_t axis : fastest_first_) {
      const Offsets stride = strides_of(axis, source, sink, pass.second);
      if (std::any_of(legs.begin(), legs.end(), [&](const Leg& leg) { return leg.axis == axis; })) {
        pass.slots.push_back({static_cast<int>(axis), stride});
      } else {
        (sums && is_summed(axis) ? terms : others)
            .push_back({is_batch(axis) ? chunk[axis] : legs[0].before[axis], stride});
      }
    }
    // Lines of one point lie side by side, whatever the strides. A sum is written only once.
    const Offsets by_source{{size_limit, 0}};
    if (pass.slots.empty()) pass.slots.push_back({no_axis, by_source});
    pass.batch = make_batch(others, sums ? by_source : pass.slots[0].stride);
    pass.terms = make_batch(terms, by_source);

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
    LineForm& first = pass.legs.front().form;
    LineForm& last = pass.legs.back().form;
    const Chain& store = sums ? problem_.split_store.after_sum : problem_.store.chain;
    place_side(first, first.source, legs.front().axis, source,
               is_first ? problem_.input.dtype : type_after(index - 1),
               is_first ? problem_.load.chain : Chain{});
    place_side(last, last.sink, legs.back().axis, sink, type_after(index),
               is_last ? store : Chain{});
    if (sums) {
      const Offsets& along = pass.slots[0].stride;
      if (problem_.second && along[Lane::second] != along[Lane::source])
        first.source.contiguous = false;
      place_side(last, last.sum.term, legs.back().axis, sink, working_type_,
                 problem_.split_store.before_sum);
      last.sum.scattered = pass.terms.axes.size > 1;
      set_sum_factors(problem_, pass);
    }
    return pass;
  }

  void place_side(LineForm& form, LineSide& side, int line_axis, Buffer buffer, DType type,
                  const Chain& chain) const {
    const Dims& strides = strides_[buffer];
    side.scalar = scalar_of(type);
    side.real = !is_complex(type);
    side.on_chip = false;
    side.chain = chain;
    if (chain.rank > 0) form.axis = line_axis;
    if (line_axis == no_axis) return;
    side.contiguous = strides[line_axis] == size_of(type);
    for (ElementStep& step : std::span(side.chain.steps.items, chain.steps.size)) {
      if (step.operation != Operation::multiply) continue;
      const LaneArray& array = problem_.lanes[step.lane];
      step.contiguous = array.strides[line_axis] == size_of(array.layout.dtype);
    }
    if (!side.real) return;
    side.paired = side.packing == Packing::pairs && side.contiguous && is_even(side.window.head) &&
                  is_even(side.window.wrapped);
    for (int axis = 0; axis < rank_; ++axis) {
      side.paired = side.paired && (axis == line_axis || strides[axis] % (2 * size_of(type)) == 0);
    }
  }

  /// Between passes, the data of an inverse stays conjugated.
  PassFactors<double> make_factors(std::size_t index) const {
    const bool inverse = problem_.direction == Direction::inverse;
    PassFactors<double> factors;
    if (index == 0 && inverse) factors.read_imaginary = -1;
    const std::size_t transforms = route_.size() - (route_.back()[0].axis == no_axis ? 1 : 0);
    if (index + 1 != transforms) return factors;
    // Folding pairs of reals gives twice their spectrum.
    const bool doubled = route_.front().front().form.source.packing == Packing::pairs;
    const bool conjugated = inverse || problem_.has_filter() ||
                            route_[index].back().form.sink.packing == Packing::pairs;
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

bool is_paired(const Problem& problem, const PerBuffer<char*>& buffers) {
  const auto aligned = [](const void* data, const Layout& layout) {
    const std::uintptr_t pair_bytes = 2 * bytes_of(scalar_of(layout.dtype));
    return (reinterpret_cast<std::uintptr_t>(data) & (pair_bytes - 1)) == 0;
  };
  return aligned(buffers[Buffer::input], problem.input) &&
         aligned(buffers[Buffer::second], problem.input) &&
         aligned(buffers[Buffer::output], problem.output);
}

Pass without_pairing(Pass pass) {
  if (!is_scratch(pass.source)) pass.legs.front().form.source.paired = false;
  if (!is_scratch(pass.sink)) pass.legs.back().form.sink.paired = false;
  return pass;
}

std::int64_t Schedule::bytes_moved() const {
  std::int64_t bytes = 0;
  for (const Sweep& sweep : sweeps) {
    for (const Pass& pass : sweep.passes) bytes += sweep.chunks.count * pass.bytes_moved();
  }
  return rounds.count * bytes;
}

std::int64_t Schedule::chunk_count() const {
  std::int64_t chunks = 0;
  for (const Sweep& sweep : sweeps) chunks += sweep.chunks.count;
  return rounds.count * chunks;
}

}  // namespace tilefft
