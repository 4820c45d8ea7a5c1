#include "gpu/plan/kernel_cost.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "line/tables/factorize.hpp"
#include "planner/summation.hpp"

namespace tilefft {
namespace {

using tile::thread_order;

constexpr double cluster_bytes_per_cycle = 32;
constexpr double load_latency_cycles = 2000;
constexpr double block_start_cycles = 200;
constexpr int sector_bytes = 32;
constexpr int cache_line_bytes = 128;

int warps_of(int threads) { return (threads + Hardware::warp - 1) / Hardware::warp; }

SidePattern side_pattern(const Pass& pass, const PassLeg& leg, const LineSide& side, int operand) {
  SidePattern pattern;
  pattern.value_bytes = pattern.spacing = side.element_bytes() * (side.real && side.paired ? 2 : 1);
  pattern.line_bytes = static_cast<double>(side.arc.count()) * side.element_bytes();
  if (side.on_chip) return pattern;

  // A brick's lines lie along its fastest other axis, and single lines along the batch's.
  pattern.covered = pass.legs.size() > 1;
  const Batch& lines = pass.sum().used && side_by_side_items(pass) == 1 ? pass.terms : pass.batch;
  const Offsets next_line = pass.apparent(pattern.covered ? pass.slots[leg.slot == 0 ? 1 : 0].stride
                                                          : lines.axes[0].stride);
  const long_index along = std::abs(pass.apparent_along(leg)[operand]);
  const long_index across = std::abs(next_line[operand]);
  const bool interleaved = across != 0 && across < along;
  pattern.spacing = static_cast<int>(std::clamp<long_index>(
      interleaved ? across : along * (side.packing == Packing::pairs ? 2 : 1), pattern.value_bytes,
      cache_line_bytes));
  pattern.ragged =
      (interleaved ? along : static_cast<long_index>(pattern.line_bytes)) % sector_bytes != 0;
  if (interleaved && !pattern.covered &&
      (leg.form.source.is_twiddled() || leg.form.source.map.step > 1)) {
    // The mirrored half of a spectrum runs backwards, from one past a boundary.
    pattern.short_run_waste =
        pattern.ragged || side.map.halved > 0 || side.map.chirped > 0 ? 0.3 : 0.12;
  }
  pattern.dense =
      side.contiguous && !side.is_stepped() && !side.map.is_used() && side.arc.wrapped.count == 0 &&
      lines.axes.size == 1 &&
      (lines.count == 1 || next_line[operand] == side.arc.count() * side.element_bytes());
  pattern.order = interleaved ? thread_order::across_lines : thread_order::along_lines;
  pattern.adjacent =
      interleaved ? static_cast<int>(std::min<long_index>(along / across, max_adjacent)) : 1;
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
  const double reach = whole_groups || (side.covered && lines >= side.adjacent)
                           ? HUGE_VAL
                           : side_by_side * side.spacing;

  double waste =
      std::max(1.0, sector_bytes / reach) * (1 + 280 / (reach * reach)) * (1 + 0.5 / request);
  if (is_store) waste *= std::max(1.0, 0.75 * sector_bytes / request) * (1 + 1 / request);
  if (is_store && side.ragged) waste *= 1 + 6 / request + 120 / reach;
  waste *= 1 + side.short_run_waste * std::max(cache_line_bytes / reach - 1, 0.0);
  const double bytes = lines * side.line_bytes * side.spacing / side.value_bytes;
  return {bytes * waste, bytes / std::min<double>(request, cache_line_bytes)};
}

double cache_cycles(const Work& work, int resident_blocks) {
  const int spilled =
      std::max(work.registers - registers_allowed(work.threads, resident_blocks), 0);
  return work.cache + spilled * work.per_spill;
}

/// What bank conflicts add to Rader's gather and scatter. Threads across lines have none.
double permutation_trips(const LineKernel& line, Scalar compute) {
  if (line.method != Method::rader || line.fft.stages.size == 1) return 0;
  const int lanes = 64 / bytes_of(compute);
  const int side_by_side =
      line.fft.stages[0].order == thread_order::across_lines ? std::min(line.fft.lines, lanes) : 1;
  return std::log2(1.0 * lanes / side_by_side);
}

/// The cache takes a cycle for each cache line that a warp touches, and L2 longer for each sector.
double filter_cycles(const LineKernel& line, const SidePattern& filter) {
  if (filter.line_bytes == 0) return 0;
  const tile::fft_shape& fft = line.fft;
  const int last = fft.stages.size - 1;
  const int in_warp = fft.stages[last].order == thread_order::across_lines
                          ? fft.lines
                          : std::clamp(Hardware::warp / fft.threads_per_line(last), 1, fft.lines);
  const double bytes = fft.lines * filter.line_bytes;
  return bytes / std::min(in_warp * filter.value_bytes, cache_line_bytes) +
         bytes / std::min(fft.lines * filter.value_bytes, sector_bytes);
}

/// What a thread runs besides arithmetic, as counted in compiled kernels.
double moving_instructions(const LineKernel& line) {
  const LineForm& form = line.form;
  double each =
      (form.filtered ? 8 : 0) + (form.halves() ? 10 : 0) + (line.method == Method::rader ? 16 : 0);
  for (const LineSide* side : {&form.source, &form.sink}) {
    each += (side->on_chip ? 0 : 2) + (side->is_twiddled() ? 5 : 0) +
            (side->map.chirped > 0 ? 28 : 0) + (side->map.trig.type > 0 ? 15 : 0) +
            5 * side->chain.steps.size;
  }
  for (const Staging* side : {&line.load, &line.store})
    each += side->used ? (side->dense ? 6 : 16) : 0;
  return 200 + each * line.fft.lines * line.fft.length() / line.fft.thread_count();
}

/// Of one warp.
double stage_arithmetic(const tile::fft_shape& fft, int i) {
  const tile::fft_stage& stage = fft.stages[i];
  return stage.radix * stage.butterflies * (butterfly_operations(stage.radix) + (i > 0 ? 6 : 4)) /
         4;
}

int stage_warps(const tile::fft_shape& fft, int i) {
  return warps_of(fft.threads_per_line(i) * fft.lines);
}

double arithmetic_of(const tile::fft_shape& fft) {
  double cycles = 0;
  for (int i = 0; i < fft.stages.size; ++i)
    cycles += stage_warps(fft, i) * stage_arithmetic(fft, i);
  return cycles;
}

/// Warps are dealt to the four schedulers in turn. So where blocks have an even number of them, a
/// stage that needs only the first few leaves the same schedulers idle in every block.
double idle_arithmetic(const tile::fft_shape& fft) {
  const int period = std::gcd(warps_of(fft.thread_count()), 4);
  double cycles = 0;
  for (int i = 0; i < fft.stages.size; ++i)
    cycles += (period - stage_warps(fft, i) % period) % period * stage_arithmetic(fft, i);
  return cycles;
}

/// The values that a thread holds at its fullest. A large prime's butterfly makes its results
/// while it still needs its inputs.
int peak_values(const tile::fft_shape& fft) {
  int values = 0;
  for (const tile::fft_stage& stage : fft.stages) {
    const auto results = static_cast<int>(rough_part(stage.radix) / 2);
    values = std::max(values, stage.radix * stage.butterflies + results);
  }
  return values;
}

}  // namespace

/// Each of a multiprocessor's four schedulers has a quarter of the registers.
int registers_allowed(int threads, int blocks) {
  const int warps_per_scheduler = (warps_of(threads) * blocks + 3) / 4;
  return std::min(Hardware::registers / 4 / Hardware::warp / warps_per_scheduler / 8 * 8,
                  Hardware::max_thread_registers);
}

LegPattern pattern_of(const Pass& pass, std::size_t leg) {
  const PassLeg& at = pass.legs[leg];
  LegPattern pattern{side_pattern(pass, at, at.form.source, Operand::source),
                     side_pattern(pass, at, at.form.sink, Operand::sink),
                     {}};
  pattern.filter.order = pattern.sink.order;
  // Neighbouring parts of a line meet neighbouring values of its filter.
  if (at.form.filter_map.step > 0 && pass.batch.axes[0].stride[Operand::start] == 1) {
    const int bytes = pass.complex_bytes();
    pattern.filter = {.spacing = bytes,
                      .value_bytes = bytes,
                      .line_bytes = static_cast<double>(at.form.length * bytes)};
  }
  return pattern;
}

Work Work::then(const Work& other, int turns) const {
  return {memory + turns * other.memory,
          cache + turns * other.cache,
          arithmetic + turns * other.arithmetic,
          latency + turns * other.latency,
          per_warp + turns * other.per_warp,
          per_spill + turns * other.per_spill,
          std::max(threads, other.threads),
          std::max(data_registers, other.data_registers),
          std::max(registers, other.registers),
          instructions + turns * other.instructions,
          code + other.code};
}

Work work_of(const LineKernel& line, const LegPattern& pattern, Scalar compute,
             const Hardware& hardware) {
  const tile::fft_shape& fft = line.fft;
  const LineForm& form = line.form;
  const int cores = line.fft_count();
  const int last = fft.stages.size - 1;
  const Traffic load =
      traffic_of(pattern.source, line.load, line.lines(), fft.threads_per_line(0), false);
  const Traffic store = traffic_of(pattern.sink, line.store, line.lines(),
                                   fft.threads_per_line(cores > 1 ? 0 : last), true);
  const int exchanges = cores * last + (line.load.used ? 1 : 0) + (line.store.used ? 1 : 0);
  const double values = 1.0 * fft.lines * fft.length();
  const double tile_cycles = values * (2 * bytes_of(compute)) / cache_line_bytes;

  Work work;
  work.threads = fft.thread_count();
  work.memory = ((form.source.on_chip ? 0 : load.memory_bytes) +
                 (form.sink.on_chip ? 0 : store.memory_bytes)) /
                copy_bytes_per_cycle;
  work.cache = load.cache_cycles + store.cache_cycles +
               tile_cycles *
                   (2 * exchanges + cores * (0.4 * last + (form.halves() ? 1.5 : 0)) + (cores - 1));
  const int products = (form.source.is_twiddled() ? 1 : 0) + (form.sink.is_twiddled() ? 1 : 0) +
                       (line.method == Method::butterflies ? 0 : 1);
  if (line.method == Method::bluestein) work.cache += tile_cycles;
  work.cache += filter_cycles(line, pattern.filter);
  work.cache += tile_cycles * permutation_trips(line, compute);
  double operations = products * values * 10;
  for (const int radix : {line.cofactor.first, line.cofactor.second}) {
    if (radix == 1) continue;
    work.cache += 2.5 * tile_cycles;
    operations += values * (butterfly_operations(radix) + 8);
    work.data_registers = std::max(work.data_registers, radix * bytes_of(compute) / 2);
  }
  // Measured: its staging and its permutations take half as long again as their trips alone.
  if (line.method == Method::rader) work.cache *= 1.45;
  const double arithmetic = cores * arithmetic_of(fft) + operations / 128;
  work.code = work.instructions =
      4 * arithmetic / warps_of(work.threads) + moving_instructions(line);
  const double slowdown = compute == Scalar::float64 ? hardware.double_slowdown : 1;
  work.arithmetic = arithmetic * slowdown;
  work.latency = (form.source.on_chip ? 200 : load_latency_cycles) + 150 * exchanges;
  work.per_warp = (work.cache + work.arithmetic) / warps_of(work.threads);
  // A brick's block need not have as many warps as this leg, and loses more by fewer blocks than
  // by a few spills.
  const bool is_in_brick = form.source.on_chip || form.sink.on_chip;
  if (!is_in_brick) work.arithmetic += cores * idle_arithmetic(fft) * slowdown;
  work.per_spill = 12.0 * cores * fft.stages.size * warps_of(work.threads);
  for (const tile::fft_stage& stage : fft.stages) {
    work.data_registers =
        std::max(work.data_registers, stage.radix * stage.butterflies * bytes_of(compute) / 2);
  }
  // Each value that a thread folds and writes lengthens the tail of its block.
  if (form.sink.packing == Packing::folded && compute == Scalar::float32)
    work.memory *= 1 + 0.0015 * std::clamp(work.data_registers - 16, 0, 16);
  const bool plain = !line.load.used && !line.store.used && !line.uses_mirror() &&
                     !form.source.is_stepped() && !form.sink.is_stepped() && products == 0;
  work.registers =
      std::max(work.data_registers, is_in_brick ? 0 : peak_values(fft) * bytes_of(compute) / 2) +
      (compute == Scalar::float64 ? 32 : 24) + (plain ? 0 : 8) +
      (form.filtered && form.halves() ? 8 : 0) +
      ((form.source.is_twiddled() && !form.source.on_chip) || form.sink.is_twiddled() ? 4 : 0);
  return work;
}

Work summing_work(const LineKernel& line, const SidePattern& source, Scalar compute,
                  const Hardware& hardware) {
  const tile::fft_shape& fft = line.fft;
  const Summation& sum = line.form.sum;
  const Chain& chain = line.form.source.chain;
  const int exchanges = fft.stages.size - 1;
  const int cores = sum.crossed ? 2 : 1;
  const int sources = cores * (sum.twins ? 2 : 1);
  const Traffic load = traffic_of(source, {}, fft.lines, fft.threads_per_line(0), false);
  const double tile_cycles =
      1.0 * fft.lines * fft.length() * (2 * bytes_of(compute)) / cache_line_bytes;
  const double warp_values = 1.0 * fft.lines * fft.length() / Hardware::warp;
  const int trend_groups =
      chain.trend_terms == 0 ? 0 : fft.threads_per_line(0) / line.shuffled_threads();

  Work work;
  work.threads = fft.thread_count();
  const int warps = warps_of(work.threads);
  // Without loads that are always in flight, memory never runs at its full speed.
  work.memory = sources * fft.lines * source.line_bytes / copy_bytes_per_cycle *
                (line.loads_ahead || trend_groups > 0 ? 1 : 1.1);
  work.cache = sources * load.cache_cycles +
               cores * tile_cycles * (2.4 * exchanges + 0.5 * chain.steps.size) +
               cores * warps * chain.trend_terms * std::min(trend_groups, 32) +
               (line.uses_mirror() ? tile_cycles : 0);
  work.arithmetic =
      cores * (arithmetic_of(fft) * (compute == Scalar::float64 ? hardware.double_slowdown : 1) +
               warp_values * (1 + chain.trend_terms) + 20 * warps);
  work.latency = cores * ((line.loads_ahead  ? 100
                           : line.prefetches ? 900
                                             : 1200) +
                          100 * exchanges + (trend_groups > 1 ? 200 : 0));
  work.per_warp = (work.cache + work.arithmetic) / warps;
  work.per_spill = 4.0 * cores * fft.stages.size * warps;
  const auto registers = [&](int stage) {
    return fft.stages[stage].radix * fft.stages[stage].butterflies * bytes_of(compute) / 2;
  };
  for (int stage = 0; stage <= exchanges; ++stage)
    work.data_registers = std::max(work.data_registers, registers(stage));
  work.registers = work.data_registers + (sum.crossed ? registers(exchanges) : 0) +
                   (line.loads_ahead ? registers(0) : 0) +
                   registers(exchanges) / (sum.term.chain.ends_real ? 2 : 1) +
                   (compute == Scalar::float64 ? 40 : 30);
  return work;
}

int blocks_that_can_fit(const Work& work, int shared_bytes, const Hardware& hardware) {
  return std::min(
      {hardware.blocks, hardware.threads / Hardware::warp / warps_of(work.threads),
       hardware.shared_bytes / std::max(shared_bytes + hardware.reserved_shared_bytes(), 1)});
}

int blocks_that_fit(const Work& work, int shared_bytes, const Hardware& hardware) {
  int blocks = blocks_that_can_fit(work, shared_bytes, hardware);
  // A spill costs far more than a block less would, and spare registers let loads run ahead.
  const int comfortable = work.registers + work.data_registers / 2 + 8;
  while (blocks > 2 && registers_allowed(work.threads, blocks) < comfortable) --blocks;
  // A second block is worth a squeeze: it loads while the first computes.
  if (blocks == 2 && registers_allowed(work.threads, blocks) < work.registers) --blocks;
  return std::max(blocks, 1);
}

Work loading_ahead(Work work, int turns) {
  work.latency -= (turns - 1) * 0.75 * load_latency_cycles;
  work.registers += work.data_registers;
  return work;
}

bool leaves_little_cache(int resident_blocks, int shared_bytes, const Hardware& hardware) {
  return resident_blocks * (shared_bytes + hardware.reserved_shared_bytes()) >
         0.86 * hardware.shared_bytes;
}

double small_cache_cycles(const Work& work, int resident_blocks, int shared_bytes,
                          const Hardware& hardware) {
  return leaves_little_cache(resident_blocks, shared_bytes, hardware)
             ? work.memory * resident_blocks / 2
             : 0;
}

Work cluster_work(const PassKernel& kernel) {
  Work work;
  const double remote =
      1.0 * kernel.chip_values() * kernel.complex_bytes() * (kernel.cluster - 1) / kernel.cluster;
  work.cache = remote / cluster_bytes_per_cycle;
  work.latency = 4600 + 300 * kernel.turns(kernel.lines.size - 1);
  return work;
}

double busy_cycles_of(const Work& work, int resident_blocks) {
  // A few warps cannot hide the latency of their own instructions.
  const double stalls = 6 * work.per_warp / resident_blocks;
  return work.latency + 0.7 * (cache_cycles(work, resident_blocks) + work.arithmetic + stalls) +
         work.memory / 4;
}

double busiest(std::initializer_list<double> times) {
  double sum = 0;
  for (const double time : times) {
    const double square = time * time;
    sum += square * square * square;
  }
  return std::sqrt(std::cbrt(sum));
}

double cycles_of(const Work& work, int resident_blocks) {
  const double cache = cache_cycles(work, resident_blocks);
  const double alone = busy_cycles_of(work, resident_blocks);
  const double time = busiest({block_start_cycles, work.memory, 1.2 * cache, 1.2 * work.arithmetic,
                               alone / resident_blocks});
  // Between equals, small threads compile sooner and small blocks leave a shorter tail.
  const double size =
      1 + std::max(work.data_registers - 16, 0) / 2500.0 + std::min(work.memory / 1.2e6, 0.02);
  return size * time;
}

}  // namespace tilefft
