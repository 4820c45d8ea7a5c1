// Decides how a job's last pass sums, and how a GPU shares that work out.
#pragma once

#include "gpu/kernels/pass_kernel.hpp"
#include "gpu/plan/hardware.hpp"
#include "planner/pass.hpp"
#include "problem/problem.hpp"

namespace tilefft {

/// Whether a pass of this line can sum its own results. If not, they go through scratch to a pass
/// that only sums. `hardware` is null for the CPU.
bool can_sum(const Problem& problem, const LineForm& form, const Hardware* hardware);

/// `form` as the line of the pass that sums. `reads_input` if that is the job's only pass.
LineForm summing(const Problem& problem, LineForm form, bool reads_input, const Hardware* hardware);

/// Fills in `sum_factors`, once the pass has its `factors`.
void set_sum_factors(const Problem& problem, Pass& pass);

/// How many items lie closer together in the source than the terms of one do.
long_index side_by_side_items(const Pass& pass);

struct LaunchGrid {
  long_index blocks = 0;
  /// The rest is for a pass that sums, and `SumArguments` explains it.
  long_index total_blocks = 0;
  long_index parts = 1;
  int adders = 1;
  std::size_t partial_bytes = 0;
};

/// The streams of a sum fill the GPU once, so their partial sums take less memory than its
/// registers do, unless there are so many items that each gets only a few streams.
LaunchGrid grid_of(const Pass& pass, const PassKernel& kernel, int multiprocessors);

}  // namespace tilefft
