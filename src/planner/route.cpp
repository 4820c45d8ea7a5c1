#include "planner/route.hpp"

#include <cmath>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "gpu/plan/four_step.hpp"
#include "line/tables/factorize.hpp"
#include "planner/summation.hpp"

namespace tilefft {
namespace {

/// With more axes than this that are free to move, only the order by growth is tried.
constexpr std::size_t most_permuted_axes = 4;

/// Times are counted in bytes that a copy would move, and were measured on an H100. Transforming
/// a value along one axis takes this long, for each of its bytes.
constexpr double line_work = 0.7;
constexpr double brick_work = 0.85;
constexpr double cluster_brick_work = 1.35;
/// A half spectrum has an odd number of lines, which fills warps badly.
constexpr double r2c_work = 1.25;
/// C2R also reads each bin twice.
constexpr double c2r_work = 1.55;
/// A block that has its multiprocessor to itself has no other to work while it waits.
constexpr double lone_block_work = 1.2;
/// What slows the memory of a pass.
constexpr double brick_slowdown = 1.05;
constexpr double scattered_slowdown = 1.05;
constexpr double strided_slowdown_per_line_byte = 0.4 / 32768;

/// On a CPU, passes that share a slab of up to this size make one trip through memory together.
constexpr double cpu_slab_bytes = 1 << 20;
constexpr double cpu_strided_slowdown = 1.7;
constexpr double cpu_work = 0.7;

/// Types 1 and 2 are an R2C transform, type 3 a C2R and type 4 a C2C, between two mappings.
void make_trig(Leg& leg, const TransformAxis& axis, const Trig& trig) {
  const long_index count = axis.length;
  const long_index length = trig.fft_length(count);
  leg.real_in = trig.type <= 2;
  leg.real_out = trig.type == 3;
  const auto window = [&](bool half) { return whole_window(half ? length / 2 + 1 : length); };
  LineForm& form = leg.form =
      form_of(length, window(leg.real_out), window(leg.real_in), leg.real_in, leg.real_out);
  form.source.map = {count, axis.input, length, trig};
  form.sink.map = {count, axis.output, length, trig};
  if (trig.type == 2) form.sink.roots = root_table(4 * count, count / 2 + 1);
  if (trig.type == 3) form.source.roots = root_table(4 * count, count / 2 + 1);
  if (trig.type == 4) {
    form.source.roots = root_table(2 * count, count);
    form.sink.roots = root_table(8 * count, 2 * count);
  }
}

Leg pointwise_leg(const Dims& shape) {
  return {no_axis, {1, {whole_window(1)}, {whole_window(1)}}, shape, shape};
}

bool is_strided(const Problem& problem, int axis) {
  const auto has_faster = [&](const Layout& layout) {
    return std::any_of(layout.strides.begin(), layout.strides.end(), [&](std::int64_t stride) {
      return stride != 0 && 4 * std::abs(stride) <= std::abs(layout.strides[axis]);
    });
  };
  return has_faster(problem.input) || has_faster(problem.output);
}

/// Appends the passes of a leg, which is split if it must be.
void add_split(Route& route, const Leg& leg, const Problem& problem, const Hardware& hardware) {
  const int value_bytes = problem.complex_bytes();
  LineForm form = leg.form;
  form.source.chain.trend_terms = problem.load.chain.trend_terms;
  const bool strided = is_strided(problem, leg.axis);
  if (fits_one_block(form, strided, value_bytes, hardware)) return route.push_back({leg});
  if (!form.filtered || has_short_factors(form.length, value_bytes, hardware)) {
    for (const auto& pass : split_leg(leg, strided, value_bytes, hardware)) route.push_back(pass);
    return;
  }
  // A chirp leaves no place to turn round, so the filter gets a pass of its own.
  const Window spectrum = whole_window(leg.real_in ? form.length / 2 + 1 : form.length);
  Dims shape = leg.before;
  shape[leg.axis] = spectrum.count();
  add_split(route,
            {leg.axis, form_of(form.length, form.source.window, spectrum, leg.real_in, false),
             leg.before, shape, leg.real_in, false},
            problem, hardware);
  route.push_back({pointwise_leg(shape)});
  route.back()[0].form.filtered = true;
  add_split(route,
            {leg.axis, form_of(form.length, spectrum, form.sink.window, false, leg.real_out), shape,
             leg.after, false, leg.real_out},
            problem, hardware);
}

std::vector<Leg> legs_in_order(const Problem& problem, const std::vector<TransformAxis>& axes) {
  Dims shape = problem.result_shape;
  for (const TransformAxis& axis : axes) shape[axis.axis] = axis.input.extent();
  std::vector<Leg> legs;
  const auto add = [&](const TransformAxis& axis, const Window& from, const Window& to,
                       bool real_in, bool real_out) {
    legs.push_back({axis.axis, form_of(axis.length, from, to, real_in, real_out), shape, shape,
                    real_in, real_out});
    if (problem.is_trig()) make_trig(legs.back(), axis, problem.trig);
    shape[axis.axis] = legs.back().after[axis.axis] = to.count();
  };
  const auto is_real = [&](const TransformAxis& axis, Kind kind) {
    return problem.kind == kind && axis.axis == problem.axes.back().axis;
  };
  if (!problem.has_filter()) {
    for (const TransformAxis& axis : axes) {
      add(axis, axis.input, axis.output, is_real(axis, Kind::r2c), is_real(axis, Kind::c2r));
    }
    return legs;
  }

  const auto spectrum = [&](const TransformAxis& axis) {
    return whole_window(is_real(axis, Kind::r2c) ? axis.length / 2 + 1 : axis.length);
  };
  const TransformAxis& turn = axes.back();
  for (auto axis = axes.begin(); axis + 1 != axes.end(); ++axis) {
    add(*axis, axis->input, spectrum(*axis), is_real(*axis, Kind::r2c), false);
  }
  add(turn, turn.input, turn.output, is_real(turn, Kind::r2c), is_real(turn, Kind::r2c));
  legs.back().form.filtered = true;
  for (auto axis = axes.rbegin() + 1; axis != axes.rend(); ++axis) {
    add(*axis, spectrum(*axis), axis->output, false, is_real(*axis, Kind::r2c));
  }
  return legs;
}

/// How a brick fits on chip.
struct Fit {
  /// The fewest blocks that can hold it and work on it, or 0.
  int blocks = 0;
  /// Whether a block takes more than half a multiprocessor, even in the largest cluster.
  bool alone = false;
};

class Router {
 public:
  Router(const Problem& problem, const Hardware* hardware)
      : problem_(problem), hardware_(hardware), value_bytes_(problem.complex_bytes()) {}

  /// Splits the legs into passes in the cheapest way, and keeps that if it is the best so far.
  void consider(const std::vector<Leg>& legs) {
    std::vector<double> cost(legs.size() + 1, HUGE_VAL);
    std::vector<std::size_t> start(legs.size() + 1);
    cost[0] = 0;
    const bool last_leg_sums = problem_.sums() && can_sum(problem_, legs.back().form, hardware_);
    for (std::size_t end = 1; end <= legs.size(); ++end) {
      for (std::size_t size = 1; size <= std::min<std::size_t>(end, max_pass_axes); ++size) {
        if (last_leg_sums && end == legs.size() && size > 1) break;
        const std::span pass(&legs[end - size], size);
        const double total = cost[end - size] + pass_cost(pass, end == size, end == legs.size());
        if (total < cost[end]) std::tie(cost[end], start[end]) = std::pair{total, end - size};
      }
    }
    if (cost.back() >= best_cost_ * 0.999) return;
    best_cost_ = cost.back();
    best_.clear();
    for (std::size_t end = legs.size(); end > 0; end = start[end]) {
      best_.emplace(best_.begin(), &legs[start[end]], &legs[end - 1] + 1);
    }
  }

  const Route& best() const { return best_; }

 private:
  double pass_cost(std::span<const Leg> legs, bool is_first, bool is_last) const {
    // Between passes the data lies in the order of the output.
    const Layout& source = is_first ? problem_.input : problem_.output;
    const auto bytes = [&](const Dims& shape, std::int64_t element_bytes) {
      return std::accumulate(shape.begin(), shape.end(), static_cast<double>(element_bytes),
                             std::multiplies{});
    };
    const double moved =
        bytes(legs.front().before, is_first ? size_of(source.dtype) : value_bytes_) +
        bytes(legs.back().after, is_last ? size_of(problem_.output.dtype) : value_bytes_);
    double work = 0;
    for (const Leg& leg : legs) {
      Dims core = leg.before;
      core[leg.axis] = leg.form.core_length();
      work += bytes(core, value_bytes_) * (leg.form.filtered ? 2 : 1);
    }
    if (hardware_ == nullptr) {
      const bool is_cached = slab_values(legs) * value_bytes_ <= cpu_slab_bytes;
      if (legs.size() > 1 && !is_cached) return HUGE_VAL;
      return moved * (is_cached ? 1 : cpu_strided_slowdown) + work * cpu_work;
    }
    const std::size_t fastest =
        std::min(fastest_axes_among(legs, source), fastest_axes_among(legs, problem_.output));
    if (legs.size() == 1) {
      const double line_bytes = static_cast<double>(legs[0].form.core_length()) * value_bytes_;
      const double strided =
          fastest > 0 ? 0 : std::min(line_bytes * strided_slowdown_per_line_byte, 1.0);
      return std::max(moved * (1 + strided), work * line_work);
    }
    const auto [blocks, alone] = fastest > 0 ? fit_of(legs) : Fit{};
    if (blocks == 0) return HUGE_VAL;
    if (problem_.kind != Kind::c2c) work *= problem_.kind == Kind::r2c ? r2c_work : c2r_work;
    if (alone) work *= lone_block_work;
    return std::max(moved * brick_slowdown,
                    work * (blocks == 1 ? brick_work : cluster_brick_work)) *
           (fastest < 2 ? scattered_slowdown : 1);
  }

  /// Of the least part of the array that holds whole lines of all the legs, and no gaps.
  double slab_values(std::span<const Leg> legs) const {
    const Dims& strides = problem_.output.strides;
    std::int64_t slowest = 0;
    for (const Leg& leg : legs) slowest = std::max(slowest, std::abs(strides[leg.axis]));
    double values = 1;
    for (int axis = 0; axis < strides.size(); ++axis) {
      if (std::abs(strides[axis]) <= slowest)
        values *= static_cast<double>(std::max(legs.front().before[axis], legs.back().after[axis]));
    }
    return values;
  }

  /// How many of the layout's axes, from the fastest on, the legs transform.
  static std::size_t fastest_axes_among(std::span<const Leg> legs, const Layout& layout) {
    std::int64_t other = size_limit;
    for (int axis = 0; axis < layout.strides.size(); ++axis) {
      const bool among =
          std::any_of(legs.begin(), legs.end(), [&](const Leg& leg) { return leg.axis == axis; });
      if (!among && layout.strides[axis] != 0)
        other = std::min(other, std::abs(layout.strides[axis]));
    }
    return std::count_if(legs.begin(), legs.end(), [&](const Leg& leg) {
      return layout.strides[leg.axis] != 0 && std::abs(layout.strides[leg.axis]) <= other;
    });
  }

  Fit fit_of(std::span<const Leg> legs) const {
    if (problem_.is_trig()) return {};
    Dims box;
    for (int axis = 0; axis < legs[0].before.size(); ++axis) box.push_back(0);
    double longest = 0;
    for (const Leg& leg : legs) {
      if (!has_butterflies(leg.form.length) || leg.before[leg.axis] == 0) return {};
      longest = std::max(longest, static_cast<double>(leg.form.core_length()));
      for (const Leg& earlier : legs.first(legs.size() - 1)) {
        box[leg.axis] = std::max(box[leg.axis], earlier.after[leg.axis]);
      }
    }
    // Any of the other axes may be the one that is padded to an odd length.
    const int last = legs.back().axis;
    const std::int64_t slabs = std::exchange(box[last], 0);
    double section = 1;
    for (const std::int64_t length : box) section *= static_cast<double>(length | 1);
    // Other blocks' memory is only fast when neighbouring threads read neighbouring values, so the
    // axis that crosses the slabs must not be the fastest.
    const auto is_faster = [&](const Leg& leg) {
      return std::abs(problem_.output.strides[leg.axis]) < std::abs(problem_.output.strides[last]);
    };
    const bool can_split =
        last != legs.front().axis && std::any_of(legs.begin(), legs.end(), is_faster);
    const int most = can_split ? hardware_->max_cluster : 1;
    for (int blocks = 1; blocks <= most; blocks *= 2) {
      const std::int64_t slab = (slabs + blocks - 1) / blocks;
      if (slab * (blocks - 1) >= slabs) break;
      const double bytes = section * static_cast<double>(slab | 1) * value_bytes_;
      if (bytes + least_turn_lines * longest * value_bytes_ > hardware_->block_shared_bytes)
        continue;
      return {blocks,
              2 * (blocks == 1 ? bytes : bytes * blocks / most) > hardware_->block_shared_bytes};
    }
    return {};
  }

  /// A brick must leave room to work on this many lines at a time.
  static constexpr int least_turn_lines = 16;

  const Problem& problem_;
  const Hardware* hardware_;
  int value_bytes_;
  Route best_;
  double best_cost_ = HUGE_VAL;
};

}  // namespace

LineForm form_of(long_index length, const Window& input, const Window& output, bool real_in,
                 bool real_out) {
  LineForm form{length, {input}, {output}};
  form.real_result = real_out;
  if (length % 2 == 0 && (real_in || real_out)) {
    form.source.packing = real_in ? Packing::pairs : Packing::folded;
    form.sink.packing = real_out ? Packing::pairs : Packing::folded;
  } else if (real_out && !real_in) {
    form.source.packing = Packing::mirrored;
  }
  return form;
}

Route choose_route(const Problem& problem, const Hardware* hardware) {
  std::vector<TransformAxis> free = problem.axes;
  if (problem.halves()) free.pop_back();
  std::erase_if(free, [&](const TransformAxis& axis) {
    return axis.length == 1 && axis.input.count() == 1 && !problem.is_trig();
  });
  // Swapping two neighbouring passes changes only the array between them, so with one axis to a
  // pass this order moves the fewest bytes. Among equals the fastest axis of the input goes first.
  const auto rank_of = [&](const TransformAxis& axis) {
    const long_index after = problem.has_filter() ? axis.length : axis.output.count();
    return std::tuple{
        static_cast<double>(after) / static_cast<double>(std::max(axis.input.count(), 1LL)),
        std::abs(problem.input.strides[axis.axis]), axis.axis};
  };
  const auto earlier = [&](const TransformAxis& a, const TransformAxis& b) {
    return rank_of(a) < rank_of(b);
  };
  std::sort(free.begin(), free.end(), earlier);

  Router router(problem, hardware);
  do {
    std::vector<TransformAxis> axes = free;
    if (problem.kind == Kind::r2c) {
      axes.insert(axes.begin(), problem.axes.back());
    } else if (problem.kind == Kind::c2r || axes.empty()) {
      axes.push_back(problem.axes.back());
    }
    router.consider(legs_in_order(problem, axes));
  } while (free.size() <= most_permuted_axes &&
           std::next_permutation(free.begin(), free.end(), earlier));
  Route route;
  for (const std::vector<Leg>& legs : router.best()) {
    const bool sums = problem.sums() && &legs == &router.best().back() &&
                      can_sum(problem, legs.back().form, hardware);
    if (hardware == nullptr) {
      for (const Leg& leg : legs) route.push_back({leg});
    } else if (legs.size() > 1 || sums) {
      route.push_back(legs);
    } else {
      add_split(route, legs[0], problem, *hardware);
    }
  }
  if (!problem.sums()) return route;
  if (!can_sum(problem, router.best().back().back().form, hardware))
    route.push_back({pointwise_leg(problem.result_shape)});
  LineForm& last = route.back().back().form;
  last = summing(problem, last, route.size() == 1, hardware);
  return route;
}

}  // namespace tilefft
