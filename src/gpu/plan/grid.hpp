// The blocks and the arguments that a kernel is launched with.
#pragma once

#include <functional>

#include "gpu/plan/relay_kernel.hpp"
#include "runtime/arguments.hpp"

namespace tilefft {

struct LaunchGrid {
  long_index blocks = 0;
  /// The rest is for a pass that sums, and `SumArguments` explains it.
  long_index total_blocks = 0;
  long_index parts = 1;
  int adders = 1;
  std::size_t partial_bytes = 0;
};

/// The accumulators of a sum fill the GPU once, so their partial sums take less memory than its
/// registers do, unless there are so many items that each gets only a few accumulators.
LaunchGrid grid_of(const Pass& pass, const PassKernel& kernel, int multiprocessors);

/// Calls `use(address)` with the arguments of a GPU kernel. `table` is its twiddles.
template <class Real, class Use>
void with_arguments(const Problem& problem, const Launch& launch, const PassKernel& kernel,
                    const LaunchGrid& grid, const void* table, const Use& use) {
  const auto finish = [&](auto& arguments) {
    arguments.table = static_cast<const tile::complex<Real>*>(table);
    use(&arguments);
  };
  if (kernel.sums()) {
    SumArguments<Real> arguments = sum_arguments<Real>(problem, launch, grid.parts, grid.adders);
    finish(arguments);
  } else if (kernel.finishes()) {
    FinishArguments<Real> arguments{wide_arguments<Real>(problem, launch), problem.finish_numbers};
    finish(arguments);
  } else if (kernel.wide) {
    WideArguments<Real> arguments = wide_arguments<Real>(problem, launch);
    finish(arguments);
  } else {
    NarrowArguments<Real> arguments{};
    fill_arguments(launch, arguments);
    finish(arguments);
  }
}

struct RelayLaunch {
  /// `table_of(i)` is the twiddles of pass i.
  RelayLaunch(const Problem& problem, const Launch& launch, const RelayKernel& kernel,
              const std::function<const void*(std::size_t)>& table_of);

  RelayOrder order;
  /// Those of the kernel: the order, and then each pass's own.
  std::vector<char> arguments;
};

}  // namespace tilefft
