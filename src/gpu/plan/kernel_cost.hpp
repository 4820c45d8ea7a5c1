// Estimates the time of a kernel, to choose between kernels without running them.
// Its constants are fitted to an H100; the benchmark's candidates suite shows how well.
#pragma once

#include <initializer_list>

#include "gpu/kernels/pass_kernel.hpp"
#include "gpu/plan/hardware.hpp"
#include "planner/pass.hpp"

namespace tilefft {

/// What a multiprocessor reads and writes in a plain copy.
inline constexpr double copy_bytes_per_cycle = 13;

/// More lines side by side than this count as any number.
inline constexpr int max_adjacent = 64;

/// What the strides say about one side of a leg. The batch's lengths play no part, so a new batch
/// size mostly gets the same kernel.
struct SidePattern {
  tile::thread_order order = tile::thread_order::across_lines;
  /// How many lines lie side by side: 1 for `along_lines`.
  int adjacent = max_adjacent;
  /// The bytes between the values of neighbouring threads, and the bytes of one value.
  int spacing = 0;
  int value_bytes = 0;
  /// The bytes of one line.
  double line_bytes = 0;
  /// Whether runs of neighbours can start inside a 32-byte sector, which makes a store slow.
  bool ragged = false;
  /// The elements of a four-step pass are far apart, and runs under a cache line cost more.
  double short_run_waste = 0;
  /// Whether one block covers all the memory between its lines, as it does for a whole brick.
  bool covered = false;
  /// Whether all the lines are plain, and lie end to end.
  bool dense = false;
};

struct LegPattern {
  SidePattern source;
  SidePattern sink;
  /// It has bytes only in the middle pass of a four-step line, where neighbouring lines meet
  /// neighbouring values of the filter. Otherwise its order is the sink's.
  SidePattern filter{};
};

LegPattern pattern_of(const Pass& pass, std::size_t leg);

/// What a block asks of its multiprocessor. Times are in cycles.
struct Work {
  double memory = 0;
  /// Of the L1 cache and shared memory, which are one unit.
  double cache = 0;
  double arithmetic = 0;
  /// Waiting for loads and at barriers.
  double latency = 0;
  /// Cache and arithmetic over the warps that share them.
  double per_warp = 0;
  /// What each register that is spilled would add.
  double per_spill = 0;
  int threads = 0;
  /// Of a thread: those that hold data, and the fewest in all that avoid spilling.
  int data_registers = 0;
  int registers = 0;
  /// The instructions that a thread runs, and those of its code.
  double instructions = 0;
  double code = 0;

  /// This, followed by `turns` of `other`.
  Work then(const Work& other, int turns = 1) const;
};

/// One group of lines.
Work work_of(const LineKernel& line, const LegPattern& pattern, Scalar compute,
             const Hardware& hardware);

/// One turn of a kernel that sums.
Work summing_work(const LineKernel& line, const SidePattern& source, Scalar compute,
                  const Hardware& hardware);

/// For each thread, with so many blocks on a multiprocessor.
int registers_allowed(int threads, int blocks);

/// How many blocks fit on a multiprocessor with `shared_bytes` each, however few their registers.
int blocks_that_can_fit(const Work& work, int shared_bytes, const Hardware& hardware);

/// How many blocks fit on a multiprocessor with `shared_bytes` each and enough registers.
int blocks_that_fit(const Work& work, int shared_bytes, const Hardware& hardware);

/// The work of `turns` groups, when each is loaded while the one before is transformed.
Work loading_ahead(Work work, int turns);

/// Loads in flight wait in the L1 cache, which has only what shared memory leaves.
bool leaves_little_cache(int resident_blocks, int shared_bytes, const Hardware& hardware);
double small_cache_cycles(const Work& work, int resident_blocks, int shared_bytes,
                          const Hardware& hardware);

/// What reading the shares of other blocks adds.
Work cluster_work(const PassKernel& kernel);

/// The time that a block takes from start to end, if it never waits for a busy unit.
double busy_cycles_of(const Work& work, int resident_blocks);

/// The busiest resource sets the time, and the others add to it as they come near.
double busiest(std::initializer_list<double> times);

/// The time per block, with `resident_blocks` sharing the multiprocessor.
double cycles_of(const Work& work, int resident_blocks);

}  // namespace tilefft
