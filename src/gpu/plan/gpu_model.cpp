#include "gpu/plan/gpu_model.hpp"

#include <cmath>
#include <cstdlib>
#include <utility>

#include "gpu/kernels/pass_kernel.hpp"
#include "gpu/plan/four_step.hpp"
#include "line/tables/factorize.hpp"

namespace tilefft {
namespace {

/// Measured on an H100. Transforming a value along one axis takes this long, for each of its bytes.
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

/// A brick must leave room to work on this many lines at a time.
constexpr int least_turn_lines = 16;

bool is_strided(const Problem& problem, int axis) {
  const auto has_faster = [&](const Layout& layout) {
    return std::any_of(layout.strides.begin(), layout.strides.end(), [&](std::int64_t stride) {
      return stride != 0 && 4 * std::abs(stride) <= std::abs(layout.strides[axis]);
    });
  };
  return has_faster(problem.input) || has_faster(problem.output);
}

/// Appends the passes of a leg, by the four-step method if it must be.
void add_passes(Route& route, const Leg& leg, const Problem& problem, const LegKernels& kernels) {
  LineForm form = leg.form;
  form.source.chain.trend_terms = problem.load.chain.trend_terms;
  const bool strided = is_strided(problem, leg.axis);
  if (fits_one_block(form, strided, kernels)) return route.push_back({leg});
  if (!form.filtered || has_short_factors(form.length, kernels)) {
    for (const auto& pass : four_step_route(leg, strided, kernels)) route.push_back(pass);
    return;
  }
  // A chirp leaves no middle pass, so the filter gets a pass of its own.
  const Arc spectrum = whole_arc(leg.real_in ? form.length / 2 + 1 : form.length);
  Dims shape = leg.before;
  shape[leg.axis] = spectrum.count();
  add_passes(route,
             {leg.axis, form_of(form.length, form.source.arc, spectrum, leg.real_in, false),
              leg.before, shape, leg.real_in, false},
             problem, kernels);
  route.push_back({pointwise_leg(shape)});
  route.back()[0].form.filtered = true;
  add_passes(route,
             {leg.axis, form_of(form.length, spectrum, form.sink.arc, false, leg.real_out), shape,
              leg.after, false, leg.real_out},
             problem, kernels);
}

/// How many of the layout's axes, from the fastest on, the legs transform.
std::size_t fastest_axes_among(std::span<const Leg> legs, const Layout& layout) {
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

/// How a brick fits on chip.
struct Fit {
  /// The fewest blocks that can hold it and work on it, or 0.
  int blocks = 0;
  /// Whether a block takes more than half a multiprocessor, even in the largest cluster.
  bool alone = false;
};

Fit fit_of(std::span<const Leg> legs, const Problem& problem, const Hardware& hardware) {
  if (problem.is_trig()) return {};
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
  const std::int64_t extent = std::exchange(box[last], 0);
  double section = 1;
  for (const std::int64_t length : box) section *= static_cast<double>(length | 1);
  // Other blocks' memory is only fast when neighbouring threads read neighbouring values, so the
  // axis that crosses the shares must not be the fastest.
  const auto is_faster = [&](const Leg& leg) {
    return std::abs(problem.output.strides[leg.axis]) < std::abs(problem.output.strides[last]);
  };
  const bool can_share_out =
      last != legs.front().axis && std::any_of(legs.begin(), legs.end(), is_faster);
  const int most = can_share_out ? hardware.max_cluster : 1;
  for (int blocks = 1; blocks <= most; blocks *= 2) {
    const std::int64_t share = cluster_share(extent, blocks);
    if (share == 0) break;
    const double bytes = section * static_cast<double>(share | 1) * problem.complex_bytes();
    if (bytes + least_turn_lines * longest * problem.complex_bytes() > hardware.block_shared_bytes)
      continue;
    return {blocks,
            2 * (blocks == 1 ? bytes : bytes * blocks / most) > hardware.block_shared_bytes};
  }
  return {};
}

}  // namespace

double GpuModel::cost_of(const Problem& problem, const LegGroup& group) const {
  const std::span legs = group.legs;
  const std::size_t fastest =
      std::min(fastest_axes_among(legs, group.source), fastest_axes_among(legs, problem.output));
  if (legs.size() == 1) {
    const double line_bytes =
        static_cast<double>(legs[0].form.core_length()) * problem.complex_bytes();
    const double strided =
        fastest > 0 ? 0 : std::min(line_bytes * strided_slowdown_per_line_byte, 1.0);
    return std::max(group.moved * (1 + strided), group.work * line_work);
  }
  const auto [blocks, alone] =
      fastest > 0 && !takes_any_length_ ? fit_of(legs, problem, hardware_) : Fit{};
  if (blocks == 0) return HUGE_VAL;
  double work = group.work;
  if (problem.kind != Kind::c2c) work *= problem.kind == Kind::r2c ? r2c_work : c2r_work;
  if (alone) work *= lone_block_work;
  return std::max(group.moved * brick_slowdown,
                  work * (blocks == 1 ? brick_work : cluster_brick_work)) *
         (fastest < 2 ? scattered_slowdown : 1);
}

Route GpuModel::passes_of(const Problem& problem, const std::vector<Leg>& legs) const {
  if (legs.size() > 1) return {legs};
  Route route;
  add_passes(route, legs[0], problem, {problem.complex_bytes(), hardware_, takes_any_length_});
  return route;
}

/// A block holds whole spectra and their sums in registers, and a quarter must be left to work in.
/// A longer line is summed by the last pass of four steps, unless a step needs a term's place.
Route GpuModel::summing_passes(const Problem& problem, const Leg& leg) const {
  const LineForm& form = leg.form;
  if (takes_any_length_ || form.filtered || form.real_result || problem.is_trig() ||
      !has_butterflies(form.length))
    return {};
  const Chain& term = problem.around_sum.before_sum;
  const int reals = (problem.second ? 4 : 2) + (term.ends_real ? 1 : 2);
  const long_index longest =
      std::min<long_index>(hardware_.block_shared_bytes / 2, Hardware::registers * 3 / reals) /
      bytes_of(problem.compute);
  if (form.length <= longest) return {{leg}};
  const bool is_placeless = std::all_of(term.steps.begin(), term.steps.end(), [](const auto& step) {
    return step.operation == Operation::magnitude || step.operation == Operation::squared_magnitude;
  });
  if (!is_placeless) return {};
  return summing_four_step_route(leg, longest, {problem.complex_bytes(), hardware_, false});
}

}  // namespace tilefft
