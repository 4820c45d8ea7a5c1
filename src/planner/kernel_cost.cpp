#include "planner/kernel_cost.hpp"

#include <cmath>
#include <cstdlib>

namespace tilefft {
namespace {

using tile::thread_order;

constexpr double block_start_cycles = 200;
constexpr int sector_bytes = 32;
constexpr int cache_line_bytes = 128;

int warps_of(int threads) { return (threads + Hardware::warp - 1) / Hardware::warp; }

SidePattern side_pattern(const Pass& pass, const LineSide& side, long_index Offsets::*member) {
  const long_index along = std::abs(pass.stride.*member);
  const long_index across = std::abs(pass.batch.axes[0].stride.*member);
  const auto element_bytes = static_cast<int>(pass.element_bytes(side));
  const bool interleaved = across != 0 && across < along;

  SidePattern pattern;
  pattern.line_bytes = static_cast<double>(side.window.count()) * element_bytes;
  pattern.value_bytes = side.real && side.paired ? 2 * element_bytes : element_bytes;
  pattern.spacing = static_cast<int>(std::clamp<long_index>(
      interleaved ? across : along * (side.real && pass.form.folds() ? 2 : 1), pattern.value_bytes,
      cache_line_bytes));
  pattern.ragged =
      static_cast<long_index>(interleaved ? along : pattern.line_bytes) % sector_bytes != 0;
  if (interleaved) {
    pattern.order = thread_order::across_lines;
    pattern.adjacent = static_cast<int>(std::min<long_index>(along / across, max_adjacent));
  }
  return pattern;
}

/// Real operations per point, with a fused multiply-add counted once.
double butterfly_operations(int radix) {
  double operations = 0;
  for (int prime = 2; radix > 1; ++prime) {
    for (; radix % prime == 0; radix /= prime) operations += prime == 2 ? 2.4 : prime + 1.0;
  }
  return operations;
}

struct Traffic {
  double memory_bytes = 0;
  double cache_cycles = 0;
};

/// `request` is the run of bytes that a warp covers in one access, and `reach` the run that the
/// block covers in all. Whole lines, or whole groups of them, have no limit to their reach.
Traffic traffic_of(const SidePattern& side, const Staging& staging, int lines, int line_threads,
                   bool is_store) {
  const bool whole_groups = side.adjacent < max_adjacent && lines % side.adjacent == 0;
  const int side_by_side = side.adjacent < max_adjacent ? std::min(lines, side.adjacent) : lines;
  int neighbours = side_by_side;
  if (whole_groups && staging.used) {
    neighbours = Hardware::warp;
  } else if (whole_groups) {
    const int in_warp =
        side.order == thread_order::along_lines ? line_threads : Hardware::warp / lines;
    neighbours *= std::clamp(in_warp, 1, line_threads);
  }
  const double request = std::min(neighbours, Hardware::warp) * side.spacing;
  const double reach = whole_groups ? HUGE_VAL : side_by_side * side.spacing;

  double waste =
      std::max(1.0, sector_bytes / reach) * (1 + 280 / (reach * reach)) * (1 + 0.5 / request);
  if (is_store) waste *= std::max(1.0, 0.75 * sector_bytes / request) * (1 + 1 / request);
  if (is_store && side.ragged) waste *= 1 + 6 / request + 120 / reach;
  const double bytes = lines * side.line_bytes * side.spacing / side.value_bytes;
  return {bytes * waste, bytes / std::min<double>(request, cache_line_bytes)};
}

int data_registers(const LineKernel& kernel) {
  return values_per_thread(kernel.fft) * kernel.complex_bytes() / 4;
}

/// Below this the compiler spills, which costs far more than a block less would.
int registers_needed(const LineKernel& kernel) {
  const bool plain = !kernel.load.used && !kernel.stores_through_shared();
  return data_registers(kernel) + (kernel.is_double ? 32 : 24) + (plain ? 0 : 8);
}

/// With this many it is safe from spilling, and can run its loads ahead.
int registers_wanted(const LineKernel& kernel) {
  return registers_needed(kernel) + data_registers(kernel) / 2 + 8;
}

/// Each of a multiprocessor's four schedulers has a quarter of the registers.
int registers_allowed(const LineKernel& kernel, int blocks) {
  const int warps_per_scheduler = (warps_of(kernel.fft.thread_count()) * blocks + 3) / 4;
  return std::min(Hardware::registers / 4 / Hardware::warp / warps_per_scheduler / 8 * 8,
                  Hardware::max_thread_registers);
}

}  // namespace

PassPattern pattern_of(const Pass& pass) {
  return {side_pattern(pass, pass.form.source, &Offsets::source),
          side_pattern(pass, pass.form.sink, &Offsets::sink)};
}

int values_per_thread(const tile::fft_shape& fft) {
  int most = 0;
  for (const tile::fft_stage& stage : fft.stages) {
    most = std::max(most, stage.radix * stage.butterflies);
  }
  return most;
}

int blocks_that_fit(const LineKernel& kernel, int shared_bytes, const Hardware& hardware) {
  int blocks = std::min(
      {hardware.blocks, hardware.threads / Hardware::warp / warps_of(kernel.fft.thread_count()),
       hardware.shared_bytes / std::max(shared_bytes + hardware.reserved_shared_bytes(), 1)});
  while (blocks > 2 && registers_allowed(kernel, blocks) < registers_wanted(kernel)) --blocks;
  // A second block is worth a squeeze: it loads while the first computes.
  if (blocks == 2 && registers_allowed(kernel, blocks) < registers_needed(kernel)) --blocks;
  return blocks;
}

double cycles_per_line(const LineKernel& kernel, const PassPattern& pattern,
                       const Hardware& hardware) {
  const tile::fft_shape& fft = kernel.fft;
  const int last = fft.stages.size - 1;
  const Traffic load =
      traffic_of(pattern.source, kernel.load, fft.lines, fft.threads_per_line(0), false);
  const Traffic store =
      traffic_of(pattern.sink, kernel.store, fft.lines, fft.threads_per_line(last), true);
  const double memory = (load.memory_bytes + store.memory_bytes) / 13;

  const double tile_cycles = 1.0 * fft.lines * fft.length() * kernel.complex_bytes() / 128;
  const int exchanges = last + (kernel.load.used ? 1 : 0) + (kernel.store.used ? 1 : 0);
  const int spilled =
      std::max(registers_needed(kernel) - registers_allowed(kernel, kernel.resident_blocks), 0);
  const double cache =
      load.cache_cycles + store.cache_cycles +
      tile_cycles * (2 * exchanges + 0.4 * last + (kernel.form.folds() ? 1.5 : 0)) +
      12.0 * spilled * fft.stages.size * warps_of(fft.thread_count());

  double arithmetic = 0;
  for (int i = 0; i <= last; ++i) {
    const tile::fft_stage& stage = fft.stages[i];
    arithmetic += warps_of(fft.threads_per_line(i) * fft.lines) * stage.radix * stage.butterflies *
                  (butterfly_operations(stage.radix) + (i > 0 ? 6 : 4)) / 4;
  }
  if (kernel.is_double) arithmetic *= hardware.double_slowdown;

  // A few warps cannot hide the latency of their own instructions.
  const double stalls = 1 + 6.0 / (warps_of(fft.thread_count()) * kernel.resident_blocks);
  const double alone = 2000 + 150 * exchanges + 0.7 * stalls * (cache + arithmetic) + memory / 4;

  // The busiest resource sets the time, and the others add to it as they come near.
  double sum = 0;
  for (const double time : {block_start_cycles, memory, 1.2 * cache, 1.2 * arithmetic,
                            alone / kernel.resident_blocks}) {
    const double square = time * time;
    sum += square * square * square;
  }
  // Between equals, small threads compile sooner and small blocks leave a shorter tail.
  const double size = 1 + std::max(data_registers(kernel) - 16, 0) / 2500.0 + tile_cycles / 60000;
  return size * std::sqrt(std::cbrt(sum)) / fft.lines;
}

}  // namespace tilefft
