// Estimates the time that a kernel takes per line, to choose between kernels without running them.
#pragma once

#include "planner/hardware.hpp"
#include "planner/line_kernel.hpp"
#include "planner/schedule.hpp"

namespace tilefft {

/// More lines side by side than this count as any number.
inline constexpr int max_adjacent = 64;

/// What the strides say about one side of a pass. The batch's lengths play no part, so a new batch
/// size gets the same kernel.
struct SidePattern {
  tile::thread_order order = tile::thread_order::along_lines;
  /// How many lines lie side by side: 1 for `along_lines`.
  int adjacent = 1;
  /// The bytes between the values of neighbouring threads, and the bytes of one value.
  int spacing = 0;
  int value_bytes = 0;
  /// The bytes of one line.
  double line_bytes = 0;
  /// Whether runs of neighbours can start inside a 32-byte sector, which makes a store slow.
  bool ragged = false;
};

struct PassPattern {
  SidePattern source;
  SidePattern sink;
};

PassPattern pattern_of(const Pass& pass);

/// The most values that a thread holds.
int values_per_thread(const tile::fft_shape& fft);

/// How many blocks fit on a multiprocessor with `shared_bytes` each and enough registers.
int blocks_that_fit(const LineKernel& kernel, int shared_bytes, const Hardware& hardware);

/// In cycles of one multiprocessor. `kernel.resident_blocks` must be set.
double cycles_per_line(const LineKernel& kernel, const PassPattern& pattern,
                       const Hardware& hardware);

}  // namespace tilefft
