// Decides which kind of kernel a job gets. It looks at the job alone, never at what a cache holds,
// so the same call always gives the same bits.
#pragma once

#include <variant>

#include "gpu/kernels/pass_kernel.hpp"
#include "gpu/plan/any_length.hpp"
#include "gpu/plan/relay_kernel.hpp"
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

using KernelChoice = std::variant<PassKernel, AnyLengthKernel, RelayKernel>;

/// For a launch of that schedule, on pointers that are `paired` or not (see `without_pairing`).
KernelChoice choose_kernel(const Problem& problem, Passes launch, const Hardware& hardware,
                           bool paired = true);

/// The same, and up to `count` - 1 others that are worth timing.
std::vector<KernelChoice> varied_kernels(const Problem& problem, Passes launch,
                                         const Hardware& hardware, bool paired, std::size_t count);

/// One for each launch of each loop.
std::vector<KernelChoice> choose_kernels(const Problem& problem, const Schedule& schedule,
                                         const Hardware& hardware, bool paired = true);

/// Calls `use(launch, kernel)` with each of those.
template <class Choices, class Use>
void for_each_kernel(const Schedule& schedule, Choices& kernels, const Use& use) {
  auto kernel = kernels.begin();
  for (const ChunkLoop& loop : schedule.loops) {
    for (const Passes launch : launches_of(loop.passes)) use(launch, *kernel++);
  }
}

/// How one pass is run, given the kernels of the launches.
std::string describe(std::span<const KernelChoice> kernels, std::size_t pass);

}  // namespace tilefft
