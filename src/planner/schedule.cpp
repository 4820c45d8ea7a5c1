#include "planner/schedule.hpp"

#include <cstdlib>
#include <functional>
#include <utility>

#include "planner/batch.hpp"
#include "planner/blocks.hpp"
#include "planner/pass_builder.hpp"

namespace tilefft {
namespace {

bool fits(const Dims& shape, const Dims& box) {
  return std::equal(shape.begin(), shape.end(), box.begin(), std::less_equal{});
}

Batch with_slowest(Batch batch, const BatchAxis& axis) {
  if (batch.count == 1) batch.axes = {};
  batch.axes.push_back(axis);
  batch.count *= axis.length;
  return batch;
}

class Scheduler {
 public:
  Scheduler(const Problem& problem, const PassModel& model)
      : problem_(problem),
        rank_(problem.input.shape.size()),
        place_{choose_route(problem, model), model.sums_twins(), {}, {}, {}},
        value_bytes_(problem.complex_bytes()) {
    for (int axis = 0; axis < rank_; ++axis) {
      for (Dims& strides : place_.strides.values) strides.push_back(0);
      place_.strides[Buffer::input][axis] = problem.input.byte_stride(axis);
      place_.strides[Buffer::output][axis] = problem.output.byte_stride(axis);
      if (problem.second) place_.strides[Buffer::second][axis] = problem.second->byte_stride(axis);
      place_.fastest_first.push_back(rank_ - 1 - axis);
    }
    // An axis that is cropped to one element, or summed, has no stride in the output.
    const auto distance = [&](std::int64_t axis) {
      const bool by_output = problem.output.shape[axis] > 1 && !problem.sums();
      return std::abs((by_output ? problem.output : problem.input).strides[axis]);
    };
    std::stable_sort(place_.fastest_first.begin(), place_.fastest_first.end(),
                     [&](auto a, auto b) { return distance(a) < distance(b); });
  }

  Schedule run() {
    place_stops();
    schedule_.writes_input =
        std::count(place_.stops.begin(), place_.stops.end(), Buffer::input) > 1;
    schedule_.term_count = problem_.term_count();
    // The extents of a chunk along the batch axes.
    Dims chunk = problem_.result_shape;
    lay_out_scratch(chunk);

    int ragged = -1;
    for (int axis = 0; axis < rank_; ++axis) {
      if (problem_.result_shape[axis] % chunk[axis] != 0) ragged = axis;
    }
    const auto loop = [&](int axis) {
      const PerBuffer<Dims>& strides = place_.strides;
      return BatchAxis{
          problem_.result_shape[axis] / chunk[axis],
          Offsets{}.plus(chunk[axis], operand_strides(problem_, axis, strides[Buffer::input][axis],
                                                      strides[Buffer::output][axis],
                                                      strides[Buffer::second][axis]))};
    };
    std::vector<BatchAxis> rounds;
    std::vector<BatchAxis> loops;
    for (int axis = 0; axis < rank_; ++axis) {
      if (axis != ragged)
        (problem_.sums() && !is_summed(axis) ? rounds : loops).push_back(loop(axis));
    }
    schedule_.rounds = make_batch(rounds);
    Batch chunks = make_batch(loops);
    if (ragged >= 0) {
      const BatchAxis whole = loop(ragged);
      schedule_.loops.push_back(
          {with_slowest(chunks, whole), make_passes(problem_, place_, chunk)});
      chunk[ragged] = problem_.result_shape[ragged] % chunk[ragged];
      chunks.origin = Offsets{}.plus(whole.length, whole.stride);
    }
    schedule_.loops.push_back({chunks, make_passes(problem_, place_, chunk)});
    return schedule_;
  }

 private:
  bool is_summed(std::int64_t axis) const { return is_listed(problem_.reduced, axis); }

  void place_stops() {
    const Route& route = place_.route;
    std::vector<Buffer>& stops = place_.stops;
    const DType type = stop_type(problem_);
    const bool output_is_free =
        !problem_.sums() && problem_.output.dtype == type && problem_.store.chain.touches_memory &&
        problem_.store.chain.bounds.count == 0 && !problem_.store.reads_output();
    const bool input_is_free =
        problem_.in_place && problem_.input.dtype == type && !problem_.store.reads_output();
    stops.push_back(Buffer::input);
    for (std::size_t i = 0; i + 1 < route.size(); ++i) {
      const Dims& shape = route[i].back().after;
      stops.push_back(!route[i].back().ends_axis()                           ? Buffer::parts
                      : output_is_free && fits(shape, problem_.output.shape) ? Buffer::output
                      : input_is_free && fits(shape, problem_.input.shape)   ? Buffer::input
                                                                             : Buffer::scratch);
    }
    stops.push_back(Buffer::output);

    // The first part of a plain four-step line can write where the line ends, and the others work
    // there.
    for (std::size_t first = 0, end = 1; end < stops.size(); ++end) {
      if (stops[end] == Buffer::parts) continue;
      const Buffer from = stops[std::exchange(first, end)];
      const Mapping& map = route[end - 1].back().form.sink.map;
      const bool is_plain = stops[end - 1] == Buffer::parts &&
                            !route[end - 1].back().part.last_is_fastest && map.halved == 0 &&
                            map.trig.type == 0 && map.arc.head.count == map.circle;
      const bool is_apart =
          from != stops[end] &&
          (stops[end] == Buffer::scratch ||
           (stops[end] == Buffer::output && output_is_free && !problem_.in_place));
      if (!is_plain || !is_apart) continue;
      for (std::size_t i = end - 1; stops[i] == Buffer::parts; --i) stops[i] = stops[end];
      if (from == Buffer::input && stops[end] == Buffer::output)
        schedule_.needs_output_apart = true;
    }
  }

  /// The smallest box that holds every stop in scratch. Empty if there is none.
  Dims scratch_box() const {
    Dims box;
    for (std::size_t i = 0; i < place_.route.size(); ++i) {
      if (place_.stops[i + 1] != Buffer::scratch) continue;
      const Dims& shape = place_.route[i].back().after;
      if (box.empty()) box = shape;
      for (int axis = 0; axis < rank_; ++axis) box[axis] = std::max(box[axis], shape[axis]);
    }
    return box;
  }

  /// Of one batch item.
  std::size_t item_values(const Dims& shape) const {
    std::size_t values = 1;
    for (const TransformAxis& axis : problem_.axes)
      values *= std::max<std::int64_t>(shape[axis.axis], 1);
    return values;
  }

  std::size_t parts_bytes() const {
    std::size_t most = 0;
    for (std::size_t i = 0; i < place_.route.size(); ++i) {
      if (place_.stops[i + 1] != Buffer::parts) continue;
      const Leg& leg = place_.route[i].back();
      Dims shape = leg.after;
      shape[leg.axis] = leg.part.value_count();
      most = std::max(most, item_values(shape) * value_bytes_);
    }
    return most;
  }

  std::size_t sum_bytes() const {
    if (!problem_.sums()) return 0;
    const Leg& leg = place_.route.back().back();
    Dims shape = problem_.result_shape;
    if (leg.axis != no_axis)
      shape[leg.axis] = leg.part.is_four_step() ? leg.part.value_count() : leg.form.length;
    return item_values(shape) * 2 * value_bytes_;
  }

  /// The batch axes, as they get room in a chunk. Lines that lie side by side stay together. Then
  /// come the terms of a sum, since one that spans chunks is written and read again for each.
  Dims filling_order() const {
    Dims order;
    int interleaved = -1;
    for (const std::int64_t axis : place_.fastest_first) {
      if (problem_.is_batch(axis))
        order.push_back(axis);
      else if (interleaved < 0)
        interleaved = order.size();
    }
    std::stable_partition(order.begin() + interleaved, order.end(),
                          [&](std::int64_t axis) { return is_summed(axis); });
    return order;
  }

  /// Shrinks the chunk to fit the limit, and packs the scratch in the
  /// order of the output. The sums count against the limit too.
  void lay_out_scratch(Dims& chunk) {
    const Dims box = scratch_box();
    PerBuffer<std::size_t> bytes;
    bytes[Buffer::scratch] = box.empty() ? 0 : item_values(box) * size_of(stop_type(problem_));
    bytes[Buffer::second_scratch] = problem_.second ? bytes[Buffer::scratch] : 0;
    bytes[Buffer::parts] = parts_bytes();
    bytes[Buffer::second_parts] = problem_.second && waits_in_parts(place_) ? parts_bytes() : 0;
    if (fits_trend_first(problem_, place_.route))
      bytes[Buffer::trends] = TrendPieces::scratch_values(problem_.axes[0].length) * value_bytes_;
    std::size_t item_bytes = 0;
    for (const std::size_t region : bytes.values) item_bytes += region;

    std::size_t items = 1;
    std::size_t sums = sum_bytes();
    const std::size_t usual = std::size_t{bytes[Buffer::parts] > 0 ? 512U : 64U} << 20;
    const std::size_t limit = schedule_.scratch_limit =
        problem_.scratch_limit == automatic_scratch ? usual : problem_.scratch_limit;
    for (const std::int64_t axis : filling_order()) {
      const std::size_t fixed = is_summed(axis) ? std::min(sums, limit) : 0;
      const std::size_t each = items * item_bytes + (is_summed(axis) ? 0 : sums);
      const std::size_t room = each == 0 ? chunk[axis] : (limit - fixed) / each;
      // Once one axis is cut the slower ones have length 1, so that only one can be ragged.
      const bool is_cut = chunk != problem_.result_shape;
      chunk[axis] =
          is_cut ? 1 : static_cast<std::int64_t>(std::clamp<std::size_t>(room, 1, chunk[axis]));
      place_.strides[Buffer::trends][axis] =
          static_cast<std::int64_t>(items * bytes[Buffer::trends]);
      items *= chunk[axis];
      if (!is_summed(axis)) sums *= chunk[axis];
    }
    const bool carries =
        std::any_of(problem_.reduced.begin(), problem_.reduced.end(),
                    [&](auto axis) { return chunk[axis] < problem_.result_shape[axis]; });

    std::size_t& end = schedule_.scratch_bytes;
    for (const Buffer region : scratch_regions) {
      schedule_.region_at[region] = end;
      end += region == Buffer::carried ? (carries ? sums : 0) : items * bytes[region];
      end = (end + value_bytes_ - 1) / value_bytes_ * value_bytes_;
    }
    std::int64_t stride = size_of(stop_type(problem_));
    for (const std::int64_t axis : place_.fastest_first) {
      place_.strides[Buffer::scratch][axis] = place_.strides[Buffer::second_scratch][axis] = stride;
      if (!box.empty()) stride *= problem_.is_batch(axis) ? chunk[axis] : box[axis];
    }
  }

  const Problem& problem_;
  int rank_;
  Placement place_;
  std::size_t value_bytes_;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(const Problem& problem, const PassModel& model) {
  if (problem.output.elements == 0) return {};
  if (!problem.has_blocks()) return Scheduler(problem, model).run();
  // The pieces of a device without bounds have only the first region of scratch.
  Schedule whole;
  for (const Piece& piece : pieces_of(problem, model.takes_bounds())) {
    Schedule own = Scheduler(piece.problem, model).run();
    for (ChunkLoop& loop : own.loops) {
      loop.chunks.origin = loop.chunks.origin.plus(1, piece.origin);
      whole.loops.push_back(std::move(loop));
    }
    whole.region_at = own.region_at;
    whole.scratch_limit = own.scratch_limit;
    whole.scratch_bytes = std::max(whole.scratch_bytes, own.scratch_bytes);
  }
  return whole;
}

Pass without_pairing(Pass pass) {
  if (!is_scratch(pass.source)) pass.legs.front().form.source.paired = false;
  if (!is_scratch(pass.sink)) pass.legs.back().form.sink.paired = false;
  return pass;
}

std::int64_t Schedule::bytes_moved() const {
  std::int64_t bytes = 0;
  for (const ChunkLoop& loop : loops) {
    for (const Pass& pass : loop.passes) bytes += loop.chunks.count * pass.bytes_moved();
  }
  return rounds.count * bytes;
}

std::int64_t Schedule::chunk_count() const {
  std::int64_t chunks = 0;
  for (const ChunkLoop& loop : loops) chunks += loop.chunks.count;
  return rounds.count * chunks;
}

}  // namespace tilefft
