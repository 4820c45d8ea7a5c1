#include "gpu/plan/effort.hpp"

#include <bit>
#include <cmath>

#include "gpu/plan/gpu_model.hpp"
#include "gpu/plan/kernel_choice.hpp"
#include "gpu/plan/relays.hpp"
#include "gpu/plan/widening.hpp"
#include "line/tables/factorize.hpp"

namespace tilefft {
namespace {

/// A job of this many points takes some microseconds on any kind of kernel.
constexpr double most_small_points = 1 << 18;
constexpr std::int64_t longest_small_line = 16384;
/// There are few powers of two, and they are common, so from here up they get their own kernels.
constexpr std::int64_t least_compiled_power = 256;

/// Whether the extents of its pads and crops are round, or `widened` can deal with them.
bool has_shareable_arcs(const Problem& problem) {
  const bool reads_exactly = problem.load.callback || problem.load.chain.trend_terms > 0;
  const bool writes_exactly = problem.store.callback || problem.sums();
  return std::ranges::all_of(problem.axes, [&](const TransformAxis& axis) {
    return (!reads_exactly || is_round(axis.input, axis.length)) &&
           (!writes_exactly || is_round(axis.output, axis.length));
  });
}

}  // namespace

Kernels kernels_for(const Problem& problem) {
  if (problem.effort == Effort::compile || problem.effort == Effort::measure) return Kernels::own;
  Dims lengths;
  double points = 1;
  for (int axis = 0; axis < problem.input.shape.size(); ++axis)
    points *= problem.is_batch(axis) ? static_cast<double>(problem.input.shape[axis]) : 1;
  for (const TransformAxis& axis : problem.axes) {
    lengths.push_back(axis.length);
    points *= static_cast<double>(std::max<std::int64_t>(axis.length, axis.output.count()));
  }
  const auto item = static_cast<std::uint64_t>(checked_product(lengths, "size"));
  const bool is_small =
      points <= most_small_points && std::ranges::max(lengths) <= longest_small_line;
  const Kernels any = is_small && !problem.load.callback && !problem.store.callback
                          ? Kernels::for_any_job
                          : Kernels::for_any_length;
  if (problem.effort == Effort::quick) return any;
  if (is_small && (item < least_compiled_power || !std::has_single_bit(item)) &&
      (any == Kernels::for_any_job || problem.effort == Effort::shared))
    return any;
  if (problem.effort == Effort::automatic || points > most_shared_points) return Kernels::own;
  if (problem.has_blocks()) return are_round(lengths) ? Kernels::own : any;
  return are_round(lengths) && has_shareable_arcs(problem) ? Kernels::for_any_extent : any;
}

Schedule gpu_schedule(const Problem& problem, const Hardware& hardware) {
  const Kernels kernels = kernels_for(problem);
  if (kernels == Kernels::own) return schedule_with_relays(problem, hardware);
  Hardware without_relays = hardware;
  without_relays.size = {};
  Schedule schedule =
      make_schedule(problem, GpuModel(without_relays, kernels < Kernels::for_any_extent));
  if (kernels != Kernels::for_any_extent) return schedule;
  for (ChunkLoop& loop : schedule.loops) {
    for (Pass& pass : loop.passes) {
      // A wider brick may not fit on chip.
      Pass wide = widened(pass);
      const bool has_grown =
          wide.source_side().chain.bounds.count + wide.sink_side().chain.bounds.count > 0;
      if (has_grown && (pass.legs.size() == 1 || !rank_kernels(wide, hardware, 1).empty()))
        pass = std::move(wide);
    }
  }
  return schedule;
}

bool finishes_in_one_pass(const Problem& problem, const Hardware& hardware) {
  if (kernels_for(problem) != Kernels::own) return false;
  const Schedule schedule = gpu_schedule(problem, hardware);
  if (schedule.chunk_count() != 1 || schedule.loops[0].passes.size() != 1) return false;
  const Pass& pass = schedule.loops[0].passes[0];
  // A block's lines must be neighbouring frames.
  const bool is_in_order = problem.finish.kind != Finish::Kind::overlap ||
                           pass.batch.axes[0].stride[Operand::start] == 1;
  return pass.legs.size() == 1 && is_in_order && !pass.sink_side().map.is_used() &&
         pass.sink_side().arc.wrapped.count == 0 && !rank_kernels(pass, hardware, 1).empty() &&
         !rank_kernels(without_pairing(pass), hardware, 1).empty();
}

KernelChoice choose_kernel(const Problem& problem, Passes launch, const Hardware& hardware,
                           bool paired) {
  return varied_kernels(problem, launch, hardware, paired, 1).at(0);
}

std::vector<KernelChoice> varied_kernels(const Problem& problem, Passes launch,
                                         const Hardware& hardware, bool paired, std::size_t count) {
  std::vector<Pass> passes;
  for (const Pass& pass : launch) passes.push_back(paired ? pass : without_pairing(pass));
  const auto as_choices = [](const auto& kernels) {
    return std::vector<KernelChoice>(kernels.begin(), kernels.end());
  };
  if (passes.size() > 1) return as_choices(rank_relays(passes, hardware, count));
  const Pass& pass = passes[0];
  const Kernels kernels = kernels_for(problem);
  // A pass that only sums has no length, so its own kernel is shared anyway.
  if (kernels == Kernels::for_any_job || pass.legs[0].form.fits_trend ||
      (kernels == Kernels::for_any_length && !pass.sum().used))
    return {any_length_kernel(pass, kernels == Kernels::for_any_job, hardware)};
  return as_choices(count == 1 ? rank_kernels(pass, hardware, 1)
                               : varied_kernels(pass, hardware, count));
}

std::vector<KernelChoice> choose_kernels(const Problem& problem, const Schedule& schedule,
                                         const Hardware& hardware, bool paired) {
  std::vector<KernelChoice> kernels;
  for (const ChunkLoop& loop : schedule.loops) {
    for (const Passes launch : launches_of(loop.passes))
      kernels.push_back(choose_kernel(problem, launch, hardware, paired));
  }
  return kernels;
}

std::string describe(std::span<const KernelChoice> kernels, std::size_t pass) {
  const auto* relay = std::get_if<RelayKernel>(&kernels.front());
  const std::size_t count = relay != nullptr ? relay->passes.size() : 1;
  if (pass >= count) return describe(kernels.subspan(1), pass - count);
  if (relay != nullptr) return describe(*relay, pass);
  const auto* own = std::get_if<PassKernel>(&kernels.front());
  return own != nullptr ? describe(*own) : describe(std::get<AnyLengthKernel>(kernels.front()));
}

}  // namespace tilefft
