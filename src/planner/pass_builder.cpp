#include "planner/pass_builder.hpp"

#include <span>
#include <utility>

#include "line/trend.hpp"
#include "planner/batch.hpp"
#include "planner/summation.hpp"

namespace tilefft {
namespace {

constexpr long_index cached_table_bytes = 4 << 20;

bool is_even(const Run& run) { return run.first % 2 == 0 && run.count % 2 == 0 && run.at % 2 == 0; }

bool is_on_source(int lane) {
  return lane == Lane::source || (lane >= Lane::load_index && lane < Lane::store_index);
}

/// Where a second input is when the first is at `stop`.
Buffer second_stop(Buffer stop) {
  return stop == Buffer::input ? Buffer::second
                               : (stop == Buffer::scratch ? Buffer::second_scratch : stop);
}

class PassBuilder {
 public:
  PassBuilder(const Problem& problem, const Placement& placement, const Dims& chunk,
              std::size_t index, bool of_second)
      : problem_(problem),
        placement_(placement),
        chunk_(chunk),
        index_(index),
        legs_(placement.route[index]),
        part_(legs_[0].part),
        strides_(placement.strides),
        value_type_(problem.is_double ? DType::complex128 : DType::complex64) {
    pass_.is_double = problem.is_double;
    pass_.source = of_second ? second_stop(placement.stops[index]) : placement.stops[index];
    pass_.sink = of_second ? second_stop(placement.stops[index + 1]) : placement.stops[index + 1];
    pass_.chirp = part_.chirp;
    pass_.chirp_factors = part_.factors;
    if (sums() && problem.second) pass_.extra = second_stop(placement.stops[index]);
    if (is_first() && fits_trend_first(problem, placement.route)) pass_.extra = Buffer::trends;
    if (part_.chirp.padded > 0 && legs_[0].form.filtered) pass_.extra = Buffer::chirp;
    if (part_.is_split()) lay_out_parts();
  }

  Pass build() {
    pass_.factors = make_factors();
    add_axes();
    LineForm& first = pass_.legs.front().form;
    LineForm& last = pass_.legs.back().form;
    const Chain& store = sums() ? problem_.split_store.after_sum : problem_.store.chain;
    place_side(first, first.source, legs_.front().axis, pass_.source,
               is_first() ? problem_.input.dtype : type_after(index_ - 1),
               is_first() ? problem_.load.chain : Chain{});
    place_side(last, last.sink, legs_.back().axis, pass_.sink, type_after(index_),
               is_last() ? store : Chain{});
    if (pass_.extra == Buffer::trends)
      first.source.map.trend_terms = std::exchange(first.source.chain.trend_terms, 0);
    if (sums()) {
      const Offsets& along = pass_.slots[0].stride;
      if (problem_.second && along[Lane::extra] != along[Lane::source])
        first.source.contiguous = false;
      place_side(last, last.sum.term, legs_.back().axis, pass_.sink, value_type_,
                 problem_.split_store.before_sum);
      last.sum.scattered = pass_.terms.axes.size > 1;
      set_sum_factors(problem_, pass_);
    }
    return pass_;
  }

  /// The pass that fits the trends which this one subtracts.
  Pass build_trends() {
    const TransformAxis& axis = problem_.axes[0];
    pass_.sink = Buffer::trends;
    pass_.chirp = {};
    std::vector<BatchAxis> lines;
    for (const std::int64_t other : placement_.fastest_first) {
      if (other != axis.axis) lines.push_back({chunk_[other], strides_of(other)});
    }
    pass_.batch = make_batch(lines);
    pass_.slots = {{axis.axis, strides_of(axis.axis)}};
    LineForm form{axis.length, {axis.input}, {whole_window(2 * trend_rounds)}};
    form.fits_trend = true;
    place_side(form, form.source, axis.axis, pass_.source, problem_.input.dtype,
               {.trend_terms = problem_.load.chain.trend_terms});
    form.sink.scalar = scalar_of(value_type_);
    form.sink.contiguous = true;
    pass_.legs = {{0, form}};
    return pass_;
  }

 private:
  bool is_first() const { return index_ == 0; }
  bool is_last() const { return index_ + 1 == placement_.route.size(); }
  bool sums() const { return is_last() && problem_.sums(); }

  /// Of an axis that the pass does not transform.
  std::int64_t extent(std::int64_t axis) const {
    return problem_.is_batch(axis) ? chunk_[axis] : legs_[0].before[axis];
  }

  /// Real values that follow complex ones are spaced like them.
  DType type_after(std::size_t index) const {
    if (index + 1 == placement_.route.size()) return problem_.output.dtype;
    const Leg& leg = placement_.route[index].back();
    if (!leg.ends_axis()) return value_type_;
    return leg.real_out ? real_type_of(value_type_) : stop_type(problem_);
  }

  void lay_out_parts() {
    strides_[Buffer::parts] = strides_[Buffer::chirp] = chunk_;
    std::int64_t stride = size_of(value_type_);
    for (const std::int64_t axis : placement_.fastest_first) {
      strides_[Buffer::parts][axis] = stride;
      strides_[Buffer::chirp][axis] = axis == legs_[0].axis ? size_of(value_type_) : 0;
      stride *= axis == legs_[0].axis ? part_.value_count() : extent(axis);
    }
  }

  Offsets strides_of(std::int64_t axis) const {
    return lane_strides(problem_, axis, strides_[pass_.source][axis], strides_[pass_.sink][axis],
                        strides_[pass_.extra][axis], pass_.extra == Buffer::second);
  }

  /// A mapped side finds its elements by `Lane::start`, so only its line has a stride.
  Offsets factor_strides(int factor) const {
    std::int64_t faster = 1;
    for (int i = 0; i < part_.extents.size(); ++i) {
      if (part_.last_is_fastest ? i > factor : i < factor) faster *= part_.extents[i];
    }
    Offsets stride = strides_of(legs_[0].axis);
    for (int lane = 0; lane < Lane::start; ++lane) {
      const LinePart& part = is_on_source(lane) ? legs_.front().part : legs_.back().part;
      const bool is_mapped = lane == Lane::extra ? pass_.extra != Buffer::chirp
                                                 : (is_on_source(lane) ? part.begins : part.ends);
      stride.at[lane] *= is_mapped ? (factor == part.index ? 1 : 0) : faster;
    }
    for (const Leg& leg : legs_) stride.at[Lane::start] += leg.part.starts[factor];
    return stride;
  }

  void add_axes() {
    std::vector<BatchAxis> others;
    std::vector<BatchAxis> terms;
    std::vector<int> other_axes;
    // Of each slot: its axis, or its factor of a split one.
    std::vector<int> names;
    const auto name_of = [&](const Leg& leg) {
      return part_.is_split() ? leg.part.index : leg.axis;
    };
    const auto add = [&](int axis, int name, std::int64_t length, const Offsets& stride) {
      if (std::any_of(legs_.begin(), legs_.end(),
                      [&](const Leg& leg) { return leg.axis == axis && name_of(leg) == name; })) {
        pass_.slots.push_back({axis, stride});
        names.push_back(name);
      } else if (sums() && is_listed(problem_.reduced, axis)) {
        terms.push_back({length, stride});
      } else {
        others.push_back({length, stride});
        other_axes.push_back(axis);
      }
    };
    for (const std::int64_t wide : placement_.fastest_first) {
      const auto axis = static_cast<int>(wide);
      if (!part_.is_split() || axis != legs_[0].axis) {
        add(axis, axis, extent(axis), strides_of(axis));
        continue;
      }
      for (int i = 0; i < part_.factors.size(); ++i)
        add(axis, i, part_.extents[i], factor_strides(i));
    }
    // Lines of one point lie side by side, whatever the strides. A sum is written only once.
    const Offsets by_source{{size_limit, 0}};
    if (pass_.slots.empty()) pass_.slots.push_back({no_axis, by_source});

    for (const Leg& leg : legs_) {
      PassLeg& added = pass_.legs.emplace_back(PassLeg{0, leg.form});
      for (std::size_t slot = 0; slot < names.size(); ++slot) {
        added.lengths[slot] =
            part_.is_split() ? part_.extents[names[slot]] : leg.before[names[slot]];
        if (names[slot] == name_of(leg)) added.slot = static_cast<int>(slot);
      }
      for (LineSide* side : {&added.form.source, &added.form.sink}) {
        side->scalar = scalar_of(value_type_);
        side->paired = side->on_chip = true;
      }
    }

    // The batch is sorted by where its lines really lie.
    for (BatchAxis& axis : others) axis.stride = pass_.apparent(axis.stride);
    const Offsets along = sums() ? by_source : pass_.apparent_along(pass_.legs[0]);
    pass_.batch = make_batch(others, along);
    const std::vector<int> order = batch_order(others, along);
    for (auto i = order.rbegin(); i != order.rend() && !sums() && !part_.is_split(); ++i) {
      pass_.batch_axes.push_back(other_axes[*i]);
      pass_.batch_lengths.push_back(others[*i].length);
    }
    for (BatchAxis& axis : std::span(pass_.batch.axes.items, pass_.batch.axes.size))
      axis.stride = pass_.apparent(axis.stride, -1);
    if (pass_.extra == Buffer::chirp &&
        part_.chirp.padded * pass_.complex_bytes() > cached_table_bytes &&
        pass_.slots[0].stride[Lane::source] == pass_.complex_bytes()) {
      // Rows that meet the same part of the chirp's spectrum run together, and so find it in cache.
      // That scatters their own reads, so a table that stays in cache anyway is left alone.
      BatchAxis* axes = pass_.batch.axes.items;
      std::stable_partition(axes, axes + pass_.batch.axes.size,
                            [](const BatchAxis& axis) { return axis.stride[Lane::extra] == 0; });
    }
    pass_.terms = make_batch(terms, by_source);
  }

  void place_side(LineForm& form, LineSide& side, int line_axis, Buffer buffer, DType type,
                  const Chain& chain) const {
    const Dims& strides = strides_[buffer];
    side.scalar = scalar_of(type);
    side.real = !is_complex(type);
    side.on_chip = false;
    side.paired = !side.real;
    side.chain = chain;
    if (chain.rank > 0) form.axis = line_axis;
    if (line_axis == no_axis) return;
    const bool is_between_parts = part_.is_split() && !side.map.is_used() && !form.fits_trend;
    const int lane = &side == &form.source ? Lane::source : Lane::sink;
    side.contiguous =
        (is_between_parts ? pass_.slots[0].stride[lane] : strides[line_axis]) == size_of(type);
    for (ElementStep& step : std::span(side.chain.steps.items, chain.steps.size)) {
      if (step.operation != Operation::multiply) continue;
      const LaneArray& array = problem_.lanes[step.lane];
      step.contiguous = array.strides[line_axis] == size_of(array.layout.dtype);
    }
    if (!side.real || side.map.is_used()) return;
    side.paired = side.packing == Packing::pairs && side.contiguous && is_even(side.window.head) &&
                  is_even(side.window.wrapped);
    for (int axis = 0; axis < strides.size(); ++axis) {
      side.paired = side.paired && (axis == line_axis || strides[axis] % (2 * size_of(type)) == 0);
    }
  }

  /// Between passes, the data of an inverse stays conjugated. Each axis of a DCT or DST is real, so
  /// it settles its own account.
  PassFactors<double> make_factors() const {
    const Route& route = placement_.route;
    const bool inverse = problem_.direction == Direction::inverse && !problem_.is_trig();
    PassFactors<double> factors;
    if (is_first() && inverse) factors.read_imaginary = -1;
    const bool is_final =
        index_ + (route.back()[0].form.sum.used && route.back()[0].axis == no_axis ? 2 : 1) ==
        route.size();
    const LineSide& sink = legs_.back().form.sink;
    bool conjugated = sink.map.chirped > 0;
    if (is_final || (problem_.is_trig() && legs_.back().ends_axis() && legs_[0].axis != no_axis)) {
      std::size_t first = problem_.is_trig() ? index_ : 0;
      while (!route[first][0].begins_axis()) --first;
      // Folding pairs of reals gives twice their spectrum.
      const bool doubled = route[first][0].form.source.packing == Packing::pairs;
      factors.write_real = (is_final ? problem_.scale : 1) / (doubled ? 2 : 1);
      conjugated ^= inverse || problem_.has_filter() || sink.packing == Packing::pairs;
    }
    factors.write_imaginary = conjugated ? -factors.write_real : factors.write_real;
    return factors;
  }

  const Problem& problem_;
  const Placement& placement_;
  const Dims& chunk_;
  std::size_t index_;
  const std::vector<Leg>& legs_;
  const LinePart& part_;
  PerBuffer<Dims> strides_;
  DType value_type_;
  Pass pass_;
};

}  // namespace

DType stop_type(const Problem& problem) {
  const DType real = problem.is_double ? DType::float64 : DType::float32;
  return problem.is_trig() ? real : complex_type_of(real);
}

bool fits_trend_first(const Problem& problem, const Route& route) {
  return problem.load.chain.trend_terms > 0 && route[0][0].part.is_split();
}

Offsets lane_strides(const Problem& problem, std::int64_t axis, std::int64_t source,
                     std::int64_t sink, std::int64_t extra, bool with_filter) {
  Offsets stride{{source, sink, extra}};
  for (int lane = with_filter ? Lane::filter : Lane::load_index; lane < Lane::count; ++lane) {
    if (problem.lanes[lane].name != nullptr) stride.at[lane] = problem.lanes[lane].strides[axis];
  }
  return stride;
}

std::vector<Pass> make_passes(const Problem& problem, const Placement& placement,
                              const Dims& chunk) {
  std::vector<Pass> passes;
  const std::size_t last = placement.route.size() - 1;
  const auto add = [&](std::size_t index, bool of_second) {
    if (index == 0 && fits_trend_first(problem, placement.route))
      passes.push_back(PassBuilder(problem, placement, chunk, 0, of_second).build_trends());
    passes.push_back(PassBuilder(problem, placement, chunk, index, of_second).build());
  };
  for (std::size_t i = 0; i < last; ++i) add(i, false);
  for (std::size_t i = 0; i < last && problem.second; ++i) add(i, true);
  add(last, false);
  return passes;
}

}  // namespace tilefft
