#include "planner/pass_builder.hpp"

#include <span>
#include <utility>

#include "planner/batch.hpp"
#include "planner/summation.hpp"

namespace tilefft {
namespace {

constexpr long_index cached_table_bytes = 4 << 20;

/// As the stride along a line, it makes a batch take the order of the source.
constexpr Offsets by_source{{size_limit, 0}};

bool is_even(const Run& run) { return run.first % 2 == 0 && run.count % 2 == 0 && run.at % 2 == 0; }

/// Where a second input is when the first is at stop `index`. It shares the first's parts, unless
/// those wait for the last pass.
Buffer second_stop(const Placement& placement, std::size_t index) {
  const Buffer stop = placement.stops[index];
  if (stop == Buffer::parts && waits_in_parts(placement)) return Buffer::second_parts;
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
        value_type_(complex_type_of(real_type(problem.compute))) {
    pass_.compute = problem.compute;
    pass_.source = of_second ? second_stop(placement, index) : placement.stops[index];
    pass_.sink = of_second ? second_stop(placement, index + 1) : placement.stops[index + 1];
    pass_.load_index = problem.load.index;
    pass_.store_index = problem.store.index;
    pass_.chirp = part_.chirp;
    pass_.chirp_factors = part_.factors;
    if (sums() && problem.second) pass_.second = second_stop(placement, index);
    if (is_first() && fits_trend_first(problem, placement.route)) pass_.second = Buffer::trends;
    if (part_.is_four_step()) lay_out_parts();
  }

  Pass build() {
    pass_.factors = make_factors();
    sort_axes();
    for (const Leg& leg : legs_) add_leg(leg);
    make_items();
    if (sums()) set_sum_factors(problem_, pass_);
    return pass_;
  }

  /// One of the passes that fit the trends which this one subtracts.
  Pass build_trends(int round) {
    const TransformAxis& axis = problem_.axes[0];
    pass_.sink = Buffer::trends;
    pass_.chirp = {};
    std::vector<BatchAxis> lines;
    for (const std::int64_t other : placement_.fastest_first) {
      if (other != axis.axis) lines.push_back({chunk_[other], strides_of(other)});
    }
    pass_.batch = make_batch(lines);
    pass_.trend_pieces = {TrendPieces::count_for(axis.length, pass_.batch.count), round};
    pass_.slots = {{axis.axis, strides_of(axis.axis)}};
    const Ground input{Operand::source, pass_.source, problem_.input.dtype, axis.axis, false};
    pass_.legs = {{0,
                   {.length = axis.length,
                    .source = in_memory({axis.input}, input,
                                        {.trend_terms = problem_.load.chain.trend_terms}),
                    .sink = {.arc = whole_arc(2 * trend_rounds),
                             .scalar = problem_.compute,
                             .contiguous = true},
                    .fits_trend = true}}};
    return pass_;
  }

 private:
  /// Where one side of a line lies.
  struct Ground {
    int operand;
    Buffer buffer;
    DType type;
    int axis;
    /// Its line is one factor of the axis.
    bool is_part;
  };

  bool filters_by_chirp() const { return part_.chirp.padded > 0 && legs_[0].form.filtered; }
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
    strides_[Buffer::parts] = chunk_;
    std::int64_t stride = size_of(value_type_);
    for (const std::int64_t axis : placement_.fastest_first) {
      strides_[Buffer::parts][axis] = stride;
      stride *= axis == legs_[0].axis ? part_.value_count() : extent(axis);
    }
    strides_[Buffer::second_parts] = strides_[Buffer::parts];
  }

  Offsets strides_of(std::int64_t axis) const {
    Offsets stride = operand_strides(problem_, axis, strides_[pass_.source][axis],
                                     strides_[pass_.sink][axis], strides_[pass_.second][axis]);
    if (filters_by_chirp())
      stride.at[Operand::filter] = axis == legs_[0].axis ? size_of(value_type_) : 0;
    return stride;
  }

  /// A mapped side finds its elements by `Operand::start`, so only its line has a stride.
  Offsets factor_strides(int factor) const {
    std::int64_t faster = 1;
    for (int i = 0; i < part_.extents.size(); ++i) {
      if (part_.last_is_fastest ? i > factor : i < factor) faster *= part_.extents[i];
    }
    Offsets stride = strides_of(legs_[0].axis);
    for (int operand = 0; operand < Operand::start; ++operand) {
      const LinePart& part = is_on_source(operand) ? legs_.front().part : legs_.back().part;
      const bool is_mapped = operand == Operand::filter ? !filters_by_chirp()
                             : operand == Operand::second
                                 ? !sums()
                                 : (is_on_source(operand) ? part.begins : part.ends);
      stride.at[operand] *= is_mapped ? (factor == part.index ? 1 : 0) : faster;
    }
    for (const Leg& leg : legs_) stride.at[Operand::start] += leg.part.starts[factor];
    return stride;
  }

  int name_of(const Leg& leg) const { return part_.is_four_step() ? leg.part.index : leg.axis; }

  /// Each axis is transformed, summed, or one of the others.
  void sort_axes() {
    std::vector<BatchAxis> terms;
    const auto add = [&](int axis, int name, std::int64_t length, const Offsets& stride) {
      const bool is_factor = part_.is_four_step() && axis == legs_[0].axis;
      if (std::any_of(legs_.begin(), legs_.end(),
                      [&](const Leg& leg) { return leg.axis == axis && name_of(leg) == name; })) {
        pass_.slots.push_back({axis, stride});
        names_.push_back(name);
      } else if (sums() && is_listed(problem_.reduced, axis)) {
        terms.push_back({length, stride});
      } else {
        others_.push_back({length, stride});
        other_names_.push_back(is_factor ? -1 - name : axis);
      }
    };
    for (const std::int64_t wide : placement_.fastest_first) {
      const auto axis = static_cast<int>(wide);
      if (!part_.is_four_step() || axis != legs_[0].axis) {
        add(axis, axis, extent(axis), strides_of(axis));
        continue;
      }
      for (int i = 0; i < part_.factors.size(); ++i)
        add(axis, i, part_.extents[i], factor_strides(i));
    }
    // Lines of one point lie side by side, whatever the strides.
    if (pass_.slots.empty()) pass_.slots.push_back({no_axis, by_source});
    pass_.terms = make_batch(terms, by_source);
  }

  void add_leg(const Leg& leg) {
    PassLeg& added = pass_.legs.emplace_back(PassLeg{0, make_form(leg)});
    for (std::size_t slot = 0; slot < names_.size(); ++slot) {
      added.lengths[slot] =
          part_.is_four_step() ? part_.extents[names_[slot]] : leg.before[names_[slot]];
      if (names_[slot] == name_of(leg)) added.slot = static_cast<int>(slot);
    }
  }

  /// The leg's mathematics, with where its sides lie and the steps that they run.
  LineForm make_form(const Leg& leg) const {
    const LineForm& bare = leg.form;
    const LineSide source = &leg == &legs_.front() ? source_side(leg) : on_chip(bare.source);
    const LineSide sink = &leg == &legs_.back() ? sink_side(leg, type_after(index_), store_chain())
                                                : on_chip(bare.sink);
    const Summation sum =
        sums() ? summation(problem_, sink_side(leg, value_type_, problem_.around_sum.before_sum),
                           placement_.sums_twins && is_first(), pass_.terms)
               : Summation{};
    FilterMap filter_map = bare.filter_map;
    filter_map.real = bare.filtered && !filters_by_chirp() &&
                      !is_complex(problem_.operands[Operand::filter].layout.dtype);
    const bool calls_back = source.chain.rank + sink.chain.rank + sum.term.chain.rank > 0;
    return {bare.length,
            source,
            sink,
            bare.filtered,
            bare.real_result,
            calls_back ? leg.axis : 0,
            sum,
            filter_map,
            false,
            is_last() ? problem_.finish : Finish{}};
  }

  Chain store_chain() const {
    return !is_last() ? Chain{} : sums() ? problem_.around_sum.after_sum : problem_.store.chain;
  }

  LineSide source_side(const Leg& leg) const {
    const DType type = is_first() ? problem_.input.dtype : type_after(index_ - 1);
    LineSide side = in_memory(leg.form.source,
                              {Operand::source, pass_.source, type, leg.axis, part_.is_four_step()},
                              is_first() ? problem_.load.chain : Chain{});
    if (pass_.second == Buffer::trends)
      side.map.trend_terms = std::exchange(side.chain.trend_terms, 0);
    const Offsets& along = pass_.slots[0].stride;
    if (sums() && problem_.second && along[Operand::second] != along[Operand::source])
      side.contiguous = false;
    return side;
  }

  LineSide sink_side(const Leg& leg, DType type, const Chain& chain) const {
    return in_memory(leg.form.sink,
                     {Operand::sink, pass_.sink, type, leg.axis, part_.is_four_step()}, chain);
  }

  LineSide on_chip(LineSide side) const {
    side.scalar = problem_.compute;
    side.paired = side.on_chip = true;
    return side;
  }

  /// Finds the field of the line's own axis. Returns whether its bounds are even.
  bool bound_along(Bounds& bounds, const Ground& ground) const {
    const SideSteps& side = ground.operand == Operand::source ? problem_.load : problem_.store;
    for (int i = 0; i < bounds.count; ++i) {
      if (side.bounded_axes[i] != ground.axis) continue;
      bounds.along = i;
      return side.index.field(side.index.firsts | side.index.counts, i) % 2 == 0;
    }
    return true;
  }

  LineSide in_memory(LineSide side, const Ground& ground, const Chain& chain) const {
    const Dims& strides = strides_[ground.buffer];
    const std::int64_t bytes = size_of(ground.type);
    side.scalar = scalar_of(ground.type);
    side.real = !is_complex(ground.type);
    side.paired = !side.real;
    side.chain = chain;
    if (ground.axis == no_axis) return side;
    const bool has_whole_pairs = bound_along(side.chain.bounds, ground);
    const bool is_between_parts = ground.is_part && !side.map.is_used();
    side.contiguous =
        (is_between_parts ? pass_.slots[0].stride[ground.operand] : strides[ground.axis]) == bytes;
    for (ElementStep& step : std::span(side.chain.steps.items, chain.steps.size)) {
      if (step.operation != Operation::multiply) continue;
      const OperandArray& array = problem_.operands[step.operand];
      step.contiguous = array.strides[ground.axis] == size_of(array.layout.dtype);
    }
    if (!side.real || side.map.is_used()) return side;
    side.paired = side.packing == Packing::pairs && side.contiguous && is_even(side.arc.head) &&
                  is_even(side.arc.wrapped) && has_whole_pairs;
    for (int axis = 0; axis < strides.size(); ++axis)
      side.paired = side.paired && (axis == ground.axis || strides[axis] % (2 * bytes) == 0);
    return side;
  }

  /// The batch is sorted by where its lines really lie. A sum is written only once.
  void make_items() {
    for (BatchAxis& axis : others_) axis.stride = pass_.apparent(axis.stride);
    const Offsets along = sums() ? by_source : pass_.apparent_along(pass_.legs[0]);
    pass_.batch = make_batch(others_, along);
    const std::vector<int> order = batch_order(others_, along);
    for (auto i = order.rbegin(); i != order.rend() && !sums(); ++i) {
      pass_.item_axes.push_back(
          {{others_[*i].length, pass_.apparent(others_[*i].stride, -1)}, other_names_[*i]});
    }
    const std::span axes(pass_.batch.axes.items, pass_.batch.axes.size);
    for (BatchAxis& axis : axes) axis.stride = pass_.apparent(axis.stride, -1);
    if (filters_by_chirp() && part_.chirp.padded * pass_.complex_bytes() > cached_table_bytes &&
        pass_.slots[0].stride[Operand::source] == pass_.complex_bytes()) {
      // Rows that meet the same part of the chirp's spectrum run together, and so find it in cache.
      // That scatters their own reads, so a table that stays in cache anyway is left alone.
      std::stable_partition(axes.begin(), axes.end(), [](const BatchAxis& axis) {
        return axis.stride[Operand::filter] == 0;
      });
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
        index_ + (problem_.sums() && route.back()[0].axis == no_axis ? 2 : 1) == route.size();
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
  /// Of each slot: its axis, or its factor of a four-step line.
  std::vector<int> names_;
  /// The axes that number the items.
  std::vector<BatchAxis> others_;
  std::vector<int> other_names_;
};

}  // namespace

DType stop_type(const Problem& problem) {
  const DType real = real_type(problem.compute);
  return problem.is_trig() ? real : complex_type_of(real);
}

bool waits_in_parts(const Placement& placement) {
  return placement.stops[placement.stops.size() - 2] == Buffer::parts;
}

bool fits_trend_first(const Problem& problem, const Route& route) {
  return problem.load.chain.trend_terms > 0 && route[0][0].part.is_four_step();
}

Offsets operand_strides(const Problem& problem, std::int64_t axis, std::int64_t source,
                        std::int64_t sink, std::int64_t second) {
  Offsets stride{{source, sink, 0, second}};
  for (int operand = Operand::filter; operand < Operand::count; ++operand) {
    if (problem.operands[operand].name != nullptr)
      stride.at[operand] = problem.operands[operand].strides[axis];
  }
  return stride;
}

std::vector<Pass> make_passes(const Problem& problem, const Placement& placement,
                              const Dims& chunk) {
  std::vector<Pass> passes;
  const std::size_t last = placement.route.size() - 1;
  const auto add = [&](std::size_t index, bool of_second) {
    if (index == 0 && fits_trend_first(problem, placement.route)) {
      for (int round = 0; round <= trend_rounds; ++round)
        passes.push_back(PassBuilder(problem, placement, chunk, 0, of_second).build_trends(round));
    }
    passes.push_back(PassBuilder(problem, placement, chunk, index, of_second).build());
  };
  for (std::size_t i = 0; i < last; ++i) add(i, false);
  for (std::size_t i = 0; i < last && problem.second; ++i) add(i, true);
  add(last, false);
  return passes;
}

}  // namespace tilefft
