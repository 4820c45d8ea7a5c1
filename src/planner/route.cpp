#include "planner/route.hpp"

#include <bit>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "planner/pass_model.hpp"

namespace tilefft {
namespace {

/// With more axes than this that are free to move, only the order by growth is tried.
constexpr std::size_t most_permuted_axes = 4;

/// Types 1 and 2 are an R2C transform, type 3 a C2R and type 4 a C2C, between two mappings.
void make_trig(Leg& leg, const TransformAxis& axis, const Trig& trig) {
  const long_index count = axis.length;
  const long_index length = trig.fft_length(count);
  leg.real_in = trig.type <= 2;
  leg.real_out = trig.type == 3;
  const auto arc = [&](bool half) { return whole_arc(half ? length / 2 + 1 : length); };
  LineForm& form = leg.form =
      form_of(length, arc(leg.real_out), arc(leg.real_in), leg.real_in, leg.real_out);
  form.source.map = {count, axis.input, length, trig};
  form.sink.map = {count, axis.output, length, trig};
  if (trig.type == 2) form.sink.roots = root_table(4 * count, count / 2 + 1);
  if (trig.type == 3) form.source.roots = root_table(4 * count, count / 2 + 1);
  if (trig.type == 4) {
    form.source.roots = root_table(2 * count, count);
    form.sink.roots = root_table(8 * count, 2 * count);
  }
}

std::vector<Leg> legs_in_order(const Problem& problem, const std::vector<TransformAxis>& axes) {
  Dims shape = problem.result_shape;
  for (const TransformAxis& axis : axes) shape[axis.axis] = axis.input.extent();
  std::vector<Leg> legs;
  const auto add = [&](const TransformAxis& axis, const Arc& from, const Arc& to, bool real_in,
                       bool real_out) {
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
    return whole_arc(is_real(axis, Kind::r2c) ? axis.length / 2 + 1 : axis.length);
  };
  const TransformAxis& middle = axes.back();
  for (auto axis = axes.begin(); axis + 1 != axes.end(); ++axis) {
    add(*axis, axis->input, spectrum(*axis), is_real(*axis, Kind::r2c), false);
  }
  add(middle, middle.input, middle.output, is_real(middle, Kind::r2c), is_real(middle, Kind::r2c));
  legs.back().form.filtered = true;
  for (auto axis = axes.rbegin() + 1; axis != axes.rend(); ++axis) {
    add(*axis, spectrum(*axis), axis->output, false, is_real(*axis, Kind::r2c));
  }
  return legs;
}

class Router {
 public:
  Router(const Problem& problem, const PassModel& model)
      : problem_(problem), model_(model), value_bytes_(problem.complex_bytes()) {}

  /// Splits the legs into passes in the cheapest way, and keeps that if it is the best so far.
  void consider(const std::vector<Leg>& legs) {
    std::vector<double> cost(legs.size() + 1, HUGE_VAL);
    std::vector<std::size_t> start(legs.size() + 1);
    cost[0] = 0;
    const Route summing = problem_.sums() ? model_.summing_passes(problem_, legs.back()) : Route{};
    for (std::size_t end = 1; end <= legs.size(); ++end) {
      for (std::size_t size = 1; size <= std::min<std::size_t>(end, max_pass_axes); ++size) {
        if (!summing.empty() && end == legs.size() && size > 1) break;
        const std::span pass(&legs[end - size], size);
        const double total = cost[end - size] + pass_cost(pass, end == size, end == legs.size());
        if (total < cost[end]) std::tie(cost[end], start[end]) = std::pair{total, end - size};
      }
    }
    if (cost.back() >= best_cost_ * 0.999) return;
    best_cost_ = cost.back();
    best_.clear();
    summing_ = summing;
    for (std::size_t end = legs.size(); end > 0; end = start[end]) {
      best_.emplace(best_.begin(), &legs[start[end]], &legs[end - 1] + 1);
    }
  }

  Route best() const {
    Route route;
    for (const std::vector<Leg>& legs : best_) {
      const bool sums = !summing_.empty() && &legs == &best_.back();
      for (auto& pass : sums ? Route(summing_) : model_.passes_of(problem_, legs))
        route.push_back(std::move(pass));
    }
    if (!problem_.sums()) return route;
    if (summing_.empty()) route.push_back({pointwise_leg(problem_.result_shape)});
    LineForm& last = route.back().back().form;
    if (model_.sums_twins()) last.source.packing = last.sink.packing = Packing::plain;
    return route;
  }

 private:
  double pass_cost(std::span<const Leg> legs, bool is_first, bool is_last) const {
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
    return model_.cost_of(problem_, {legs, source, moved, work});
  }

  const Problem& problem_;
  const PassModel& model_;
  int value_bytes_;
  Route best_;
  /// The passes of its last leg, if they sum.
  Route summing_;
  double best_cost_ = HUGE_VAL;
};

}  // namespace

LineForm form_of(long_index length, const Arc& input, const Arc& output, bool real_in,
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

Leg pointwise_leg(const Dims& shape) {
  return {no_axis, {1, {whole_arc(1)}, {whole_arc(1)}}, shape, shape};
}

RootTable root_table(long_index period, long_index range) {
  constexpr long_index longest_plain_table = 8192;
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(range)));
  return {period, range, range <= longest_plain_table ? 0 : bits / 2};
}

Route choose_route(const Problem& problem, const PassModel& model) {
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

  Router router(problem, model);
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
  return router.best();
}

}  // namespace tilefft
