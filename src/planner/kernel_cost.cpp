#include "planner/kernel_cost.hpp"

#include <cmath>
#include <cstdlib>

namespace tilefft {
namespace {

using tile::thread_order;

constexpr int max_adjacent = 64;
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
/// block covers in all.
Traffic traffic_of(const SidePattern& side, const Staging& staging, int lines, int line_threads,
                   bool is_store) {
  double neighbours = Hardware::warp;
  double reach = 4096;
  if (side.order == thread_order::along_lines) {
    if (!staging.used) neighbours = std::min(line_threads, Hardware::warp);
  } else if (lines != side.adjacent || side.adjacent == max_adjacent) {
    const int side_by_side = side.adjacent == max_adjacent ? lines : std::min(lines, side.adjacent);
    neighbours = lines < side.adjacent
                     ? std::min(lines, Hardware::warp)
                     : std::min(side_by_side * std::max(Hardware::warp / lines, 1), Hardware::warp);
    if (lines < side.adjacent || side.adjacent == max_adjacent) reach = side_by_side * side.spacing;
  }
  const double request = neighbours * side.spacing;
  const double bytes = lines * side.line_bytes * side.spacing / side.value_bytes;
  double waste = std::max(1.0, sector_bytes / reach) * (1 + 6 / reach);
  if (is_store) waste *= std::max(1.0, 0.75 * sector_bytes / request) * (1 + 2 / request);
  return {bytes * waste, bytes / std::min<double>(request, cache_line_bytes)};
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

namespace {

int registers_wanted(const LineKernel& kernel) {
  const int data = values_per_thread(kernel.fft) * kernel.complex_bytes() / 4;
  return (data + (kernel.is_double ? 28 : 20) + 7) / 8 * 8;
}

/// Each of a multiprocessor's four schedulers has a quarter of the registers.
int registers_allowed(const LineKernel& kernel, int blocks) {
  const int warps_per_scheduler = (warps_of(kernel.fft.thread_count()) * blocks + 3) / 4;
  return std::min(Hardware::registers / 4 / Hardware::warp / warps_per_scheduler / 8 * 8,
                  Hardware::max_thread_registers);
}

}  // namespace

int blocks_that_fit(const LineKernel& kernel, int shared_bytes, const Hardware& hardware) {
  int blocks = std::min(
      {hardware.blocks, hardware.threads / Hardware::warp / warps_of(kernel.fft.thread_count()),
       hardware.shared_bytes / std::max(shared_bytes + hardware.reserved_shared_bytes(), 1)});
  const int wanted = registers_wanted(kernel);
  while (blocks > 1 && registers_allowed(kernel, blocks) < wanted) --blocks;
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
      std::max(registers_wanted(kernel) - registers_allowed(kernel, kernel.resident_blocks), 0);
  const double cache = load.cache_cycles + store.cache_cycles +
                       tile_cycles * (2 * exchanges + 0.4 * last + (kernel.form.folds() ? 2 : 0)) +
                       4.0 * spilled * fft.stages.size * warps_of(fft.thread_count());

  double arithmetic = 0;
  for (int i = 0; i <= last; ++i) {
    const tile::fft_stage& stage = fft.stages[i];
    arithmetic += warps_of(fft.threads_per_line(i) * fft.lines) * stage.radix * stage.butterflies *
                  (butterfly_operations(stage.radix) + (i > 0 ? 6 : 4)) / 4;
  }
  if (kernel.is_double) arithmetic *= hardware.double_slowdown;

  const double alone = 2000 + 150 * exchanges + cache + arithmetic + memory / 4;
  const double waiting = alone / kernel.resident_blocks;
  const auto fourth = [](double x) { return x * x * x * x; };
  // Compile time grows with the values that a thread holds.
  const double size = 1 + std::max(values_per_thread(fft) - 16, 0) / (kernel.is_double ? 200.0 : 500.0);
  return size * std::sqrt(std::sqrt(fourth(memory) + fourth(cache) + fourth(arithmetic) + fourth(waiting))) /
         fft.lines;
}

}  // namespace tilefft
