// Decides which kind of kernel a job gets. It looks at the job alone, never at what a cache holds,
// so the same call always gives the same bits.
#pragma once

#include <variant>

#include "gpu/kernels/pass_kernel.hpp"
#include "gpu/plan/any_length.hpp"
#include "planner/schedule.hpp"

namespace tilefft {

/// From the most widely shared to the fastest.
enum class Kernels {
  /// One for every small job.
  for_any_job,
  /// One for all the lengths of a kind of pass.
  for_any_length,
  /// One for all the pads and crops of a length.
  for_any_extent,
  own
};

Kernels kernels_for(const Problem& problem);

Schedule gpu_schedule(const Problem& problem, const Hardware& hardware);

/// Whether one kernel can do all of a problem that has a `finish`.
bool finishes_in_one_pass(const Problem& problem, const Hardware& hardware);

using KernelChoice = std::variant<PassKernel, AnyLengthKernel>;

/// For a pass of that schedule.
KernelChoice choose_kernel(const Problem& problem, const Pass& pass, const Hardware& hardware);

std::string describe(const KernelChoice& choice);

}  // namespace tilefft
