#include "gpu/plan/relays.hpp"

#include <cmath>

#include "gpu/plan/gpu_model.hpp"
#include "gpu/plan/relay_kernel.hpp"
#include "planner/slicing.hpp"

namespace tilefft {
namespace {

/// These are parts of L2, as measured on an H100. What is smaller than the first stays there
/// between launches anyway. Slices are put together up to the second, and cannot exceed the third.
constexpr double least_relayed = 0.6;
constexpr double usual_slice = 0.01;
constexpr double most_handed_on = 0.36;
/// These are in the lives of blocks. A pass starts a slice so long after the one before has started
/// its last block there, and a ring has so much to spare.
constexpr double lag_in_lives = 1.1;
constexpr double spare_ring_in_lives = 0.75;

/// Counters are reused after so many slices, which bounds them whatever the batch.
constexpr long_index longest_ring = 1024;
constexpr std::size_t most_counter_bytes =
    RelayOrder::counter_count(longest_ring, max_relay_passes) * sizeof(unsigned);
/// Tickets are 31 bits, and a pass has at most one for each item.
constexpr long_index most_items = 1 << 28;

/// Something that was planned, and its time by the model.
template <class Planned>
struct Timed {
  Planned planned;
  double cycles = HUGE_VAL;
};

bool can_join(const Pass& pass) {
  const LineForm& form = pass.legs.back().form;
  return !form.sum.used && !form.fits_trend && !form.finish.is_used() && !pass.is_empty() &&
         pass.batch.count < most_items;
}

class RelayPlanner {
 public:
  RelayPlanner(Passes passes, const Hardware& hardware)
      : passes_(passes), hardware_(hardware), l2_bytes_(hardware.size.l2_bytes) {
    for (const Pass& pass : passes)
      candidates_.push_back(can_join(pass) ? relay_candidates(pass, hardware) : Ranking(0));
  }

  /// All the passes, in the launches that are quickest together.
  Timed<std::vector<Pass>> best() const {
    std::vector<Timed<std::vector<Pass>>> up_to{{{}, 0}};
    for (std::size_t end = 1; end <= passes_.size(); ++end) {
      Timed<std::vector<Pass>> best;
      for (std::size_t size = 1; size <= std::min<std::size_t>(end, max_relay_passes); ++size) {
        const auto last = size == 1 ? alone(end - 1) : relay_of(end - size, size, false);
        if (up_to[end - size].cycles + last.cycles >= best.cycles) continue;
        best = up_to[end - size];
        best.cycles += last.cycles;
        best.planned.insert(best.planned.end(), last.planned.begin(), last.planned.end());
      }
      up_to.push_back(std::move(best));
    }
    return std::move(up_to.back());
  }

  /// It takes for ever if there can be none. With `has_ring`, its scratch holds only a few slices.
  Timed<std::vector<Pass>> relay_of(std::size_t first, std::size_t size, bool has_ring) const {
    const Passes passes = passes_.subspan(first, size);
    std::optional<Slicing> slicing = fitting_slices(passes, has_ring);
    if (!slicing) return {};
    const std::vector<RelayKernel> kernels =
        rank_relays(passes, std::span(candidates_).subspan(first, size), hardware_, 1);
    if (kernels.empty()) return {};
    const double under_way = lay_out(*slicing, kernels[0]);
    const double cycles =
        cycles_relayed(kernels[0].demand, hardware_.size, traffic_of(slicing->passes, under_way));
    return {std::move(slicing->passes), cycles * doubt(passes.size(), hardware_.size)};
  }

 private:
  /// A pass that can join no relay takes the same time in every choice.
  Timed<std::vector<Pass>> alone(std::size_t i) const {
    const auto& ranked = candidates_[i].best();
    return {
        {passes_[i]},
        ranked.empty() ? 0 : cycles_alone(demand_of(passes_[i], ranked.front()), hardware_.size)};
  }

  /// Long runs suit memory best.
  std::optional<Slicing> fitting_slices(Passes passes, bool has_ring) const {
    if (!std::ranges::all_of(passes, can_join)) return std::nullopt;
    for (const long_index run_bytes : {4096, 1024, 512, 256, 128}) {
      std::optional<Slicing> slicing = slice_passes(passes, run_bytes, has_ring);
      if (!slicing) continue;
      const double part = slicing->slice_bytes() / l2_bytes_;
      if (part * static_cast<double>(slicing->slices) < least_relayed) break;
      if (part * static_cast<double>(passes.size() - 1) <= most_handed_on) return slicing;
    }
    return std::nullopt;
  }

  /// Fills in each pass's `RelayPart`, and returns the most slices that are under way at once.
  double lay_out(Slicing& slicing, const RelayKernel& kernel) const {
    std::vector<Pass>& passes = slicing.passes;
    const auto group =
        static_cast<long_index>(std::ceil(usual_slice * l2_bytes_ / slicing.slice_bytes()));
    // The time that a slice takes of one multiprocessor.
    double period = 0;
    for (std::size_t i = 0; i < passes.size(); ++i) {
      RelayPart& part = passes[i].relay;
      part.followers = static_cast<int>(passes.size() - 1 - i);
      part.slice_items = passes[i].batch.count / slicing.slices * group;
      part.slot_bytes = {slicing.pitch[passes[i].source] * group,
                         slicing.pitch[passes[i].sink] * group};
      period += kernel.lives[i] *
                static_cast<double>(divided_up(part.slice_items, kernel.passes[i].items));
    }
    // How far the other blocks get, in slices, during the life of one of pass i.
    const auto life = [&](std::size_t i) {
      return kernel.lives[i] * kernel.passes[i].resident_blocks * hardware_.size.multiprocessors /
             period;
    };
    for (std::size_t i = 1; i < passes.size(); ++i)
      passes[i].relay.lag = passes[i - 1].relay.lag + 1 + lag_in_lives * life(i - 1);
    const double under_way =
        std::ceil(passes.back().relay.lag + 1 + spare_ring_in_lives * life(passes.size() - 1));
    long_index ring = std::min(divided_up(slicing.slices, group), longest_ring);
    if (std::ranges::max(slicing.pitch.values) > 0)
      ring = std::min(ring, static_cast<long_index>(under_way));
    for (Pass& pass : passes) pass.relay.ring = ring;
    return under_way;
  }

  /// A slice in the output leaves L2 when the last pass has overwritten it. One in scratch lingers.
  RelayTraffic traffic_of(Passes passes, double under_way) const {
    double handed_on = 0;
    double slices = 0;
    double lingering = 0;
    for (const Pass& pass : passes.first(passes.size() - 1)) {
      const double slice = pass.bytes_written() * static_cast<double>(pass.relay.slice_items) /
                           static_cast<double>(pass.batch.count);
      handed_on += pass.bytes_written();
      slices += slice;
      const double part = pass.relay.slot_bytes[Operand::sink] > 0 ? 0.7 : 0.8;
      if (is_scratch(pass.sink)) lingering = std::max(lingering, part * under_way * slice);
    }
    const double outer = passes.front().bytes_read() + passes.back().bytes_written();
    return {(slices + lingering) / l2_bytes_, outer / (outer + 2 * handed_on)};
  }

  Passes passes_;
  const Hardware& hardware_;
  double l2_bytes_;
  std::vector<Ranking> candidates_;
};

bool has_relays(const Schedule& schedule) {
  return schedule.scratch_bytes > schedule.region_at[Buffer::counters];
}

/// After the rest of the scratch.
void add_counters(Schedule& schedule) {
  long_index most = 0;
  for (const ChunkLoop& loop : schedule.loops) {
    for (const Pass& pass : loop.passes) {
      if (pass.relay.followers > 0)
        most = std::max(most, RelayOrder::counter_count(pass.relay.ring, pass.relay.followers + 1));
    }
  }
  schedule.region_at[Buffer::counters] = schedule.scratch_bytes;
  schedule.scratch_bytes += divided_up(most, 4) * 4 * sizeof(unsigned);
}

/// The whole job as one relay, however large its batch, if its scratch can be a ring of slices.
Timed<Schedule> as_one_ring(Problem problem, const GpuModel& model, const Hardware& hardware) {
  problem.scratch_limit = size_limit;
  Schedule schedule = make_schedule(problem, model);
  std::vector<Pass>& passes = schedule.loops[0].passes;
  if (schedule.chunk_count() > 1 || passes.size() > max_relay_passes) return {};
  auto [relay, cycles] = RelayPlanner(passes, hardware).relay_of(0, passes.size(), true);
  passes = std::move(relay);
  PerBuffer<long_index> bytes;
  for (const Pass& pass : passes) {
    bytes[pass.sink] = pass.relay.ring * pass.relay.slot_bytes[Operand::sink];
    if (is_scratch(pass.sink) && bytes[pass.sink] == 0) return {};
  }
  schedule.scratch_bytes = 0;
  for (const Buffer region : scratch_regions) {
    schedule.region_at[region] = schedule.scratch_bytes;
    schedule.scratch_bytes += divided_up(bytes[region], 256) * 256;
  }
  add_counters(schedule);
  return {std::move(schedule), cycles};
}

Timed<Schedule> with_relays_in_each_chunk(Schedule schedule, const Hardware& hardware) {
  double cycles = 0;
  for (ChunkLoop& loop : schedule.loops) {
    auto best = RelayPlanner(loop.passes, hardware).best();
    loop.passes = std::move(best.planned);
    cycles += static_cast<double>(schedule.rounds.count * loop.chunks.count) * best.cycles;
  }
  add_counters(schedule);
  return {std::move(schedule), cycles};
}

/// The quickest way to run the route that `model` gives, whose schedule is `plain`.
Timed<Schedule> quickest(const Problem& problem, const GpuModel& model, const Schedule& plain,
                         const Hardware& hardware, std::size_t allowed_bytes) {
  Timed<Schedule> best = with_relays_in_each_chunk(plain, hardware);
  if (best.planned.scratch_bytes > allowed_bytes) {
    Problem tighter = problem;
    tighter.scratch_limit = allowed_bytes - std::min(allowed_bytes, most_counter_bytes);
    best = with_relays_in_each_chunk(make_schedule(tighter, model), hardware);
    if (best.planned.scratch_bytes > allowed_bytes) best = {};
  }
  if (plain.scratch_bytes == 0) return best;
  Timed<Schedule> ring = as_one_ring(problem, model, hardware);
  return ring.cycles < best.cycles && ring.planned.scratch_bytes <= allowed_bytes ? ring : best;
}

}  // namespace

Schedule schedule_with_relays(const Problem& problem, const Hardware& hardware) {
  const GpuModel model(hardware);
  Schedule plain = make_schedule(problem, model);
  const bool is_large =
      static_cast<double>(plain.bytes_moved()) >= least_relayed * hardware.size.l2_bytes;
  if (!is_large) return plain;
  const std::vector<Pass>& passes = plain.loops[0].passes;
  // A brick that takes a cluster may be quicker as a relay of its axes.
  Hardware unclustered = hardware;
  unclustered.max_cluster = 1;
  const GpuModel other_model(unclustered);
  const bool has_bricks =
      std::ranges::any_of(passes, [](const Pass& pass) { return pass.legs.size() > 1; });
  const Schedule other = has_bricks ? make_schedule(problem, other_model) : Schedule{};
  const bool has_other = has_bricks && other.loops[0].passes.size() > passes.size();
  if (passes.size() == 1 && !has_other) return plain;

  const std::size_t allowed = std::max(plain.scratch_limit, plain.scratch_bytes);
  Timed<Schedule> best = quickest(problem, model, plain, hardware, allowed);
  if (has_other && other.writes_input == plain.writes_input) {
    Timed<Schedule> second = quickest(problem, other_model, other, hardware, allowed);
    if (second.cycles < best.cycles && has_relays(second.planned)) best = std::move(second);
  }
  return best.cycles < HUGE_VAL && has_relays(best.planned) ? std::move(best.planned) : plain;
}

}  // namespace tilefft
