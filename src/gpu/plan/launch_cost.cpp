#include "gpu/plan/launch_cost.hpp"

#include <cmath>

namespace tilefft {
namespace {

/// An H100's `Hardware::Size::memory_bytes_per_cycle`.
constexpr double fitted_memory_speed = 12.8;
/// Filling the GPU and draining it.
constexpr double launch_cycles = 9500;
/// Drawing a ticket, passing a gate, and making the stores visible.
constexpr double hand_over_cycles = 2900;
/// The passes of a relay compete for the instruction cache. Past this much code, each block fetches
/// more and more of its own from L2, and that can take longer than all the rest.
constexpr double cached_instructions = 1100;
constexpr double fetch_cycles = 2.55;

/// `ragged_waste` is what runs that start inside a sector add.
Demand demand_in(const Pass& pass, const Candidate& kernel, int threads, int blocks, double waits,
                 double ragged_waste) {
  const Work& work = kernel.work;
  const double count =
      static_cast<double>(pass.batch.count) * kernel.kernel.cluster / kernel.kernel.items;
  const auto weight = [&](const SidePattern& side) {
    return side.ragged ? 1 + 2 * ragged_waste : 1;
  };
  const double bytes = pass.bytes_read() * weight(pattern_of(pass, 0).source) +
                       pass.bytes_written() * weight(pattern_of(pass, pass.legs.size() - 1).sink);
  const double warps = static_cast<double>(divided_up(work.threads, Hardware::warp));
  const double cache =
      work.cache +
      work.per_spill * std::max(work.registers - registers_allowed(threads, blocks), 0);
  const double issue = work.instructions * warps / 4;
  const double life = 1.13 * work.latency + waits + (cache + issue) * (1 + 1.3 / warps / blocks);
  // What short runs waste counts for half as much as it does in ranking kernels.
  return {(bytes / copy_bytes_per_cycle + count * work.memory) / 2,
          count * cache,
          count * std::max(issue, work.arithmetic / 2),
          count * life / blocks,
          count * work.instructions,
          work.code};
}

double memory_slowness(const Hardware::Size& size) {
  return fitted_memory_speed / std::max(size.memory_bytes_per_cycle, 1.0);
}

double launch_time(const Demand& demand, double memory, double fetch, const Hardware::Size& size) {
  return busiest({memory, 1.6 * demand.cache, 1.45 * demand.issue, demand.lives, fetch}) /
             size.multiprocessors +
         launch_cycles;
}

}  // namespace

Demand& Demand::operator+=(const Demand& other) {
  return *this = {memory + other.memory,
                  cache + other.cache,
                  issue + other.issue,
                  lives + other.lives,
                  instructions + other.instructions,
                  code + other.code};
}

Demand demand_of(const Pass& pass, const Candidate& kernel) {
  return demand_in(pass, kernel, kernel.work.threads, kernel.kernel.resident_blocks, 0, 0.03);
}

Demand relayed_demand_of(const Pass& pass, const Candidate& kernel, int threads, int blocks) {
  return demand_in(pass, kernel, threads, blocks, hand_over_cycles, 0.15);
}

double cycles_alone(const Demand& demand, const Hardware::Size& size) {
  return launch_time(demand, demand.memory * memory_slowness(size), 0, size);
}

double cycles_relayed(const Demand& demand, const Hardware::Size& size, RelayTraffic traffic) {
  // Every byte still goes through L2, and the fuller that is, the more of them reach memory.
  const double slowness = memory_slowness(size);
  const double through_l2 = (0.39 + 0.3 * slowness) * (1 + 0.65 * traffic.filled);
  const double missed = std::clamp((demand.code / cached_instructions - 1) / 2, 0.0, 1.0);
  return launch_time(demand, demand.memory * std::max(through_l2, traffic.outer * slowness),
                     missed * fetch_cycles * demand.instructions, size);
}

double doubt(std::size_t passes, const Hardware::Size& size) {
  if (memory_slowness(size) > 0.9) return 1.02;
  return passes > 2 ? 1.14 : 1.06;
}

}  // namespace tilefft
