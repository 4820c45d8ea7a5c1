// Decides which passes of a job run as relays, and lays out their slices and scratch.
//
// Passes in a relay meet in L2, which is quicker than memory but not free. They also share one size
// of block. So a relay is kept only where its slices fit and the cost model finds it faster.
#pragma once

#include "gpu/plan/hardware.hpp"
#include "planner/schedule.hpp"

namespace tilefft {

/// For a job whose passes all compile their own kernels.
Schedule schedule_with_relays(const Problem& problem, const Hardware& hardware);

}  // namespace tilefft
