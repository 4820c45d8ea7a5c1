// Gathers what there is to say about a job.
#pragma once

#include "planner/executor.hpp"

namespace tilefft {

/// All but the passes.
Explanation explain_layout(const Problem& problem, Device device, int architecture = 0);

Explanation explain_plan(const Executor& executor, Device device);

}  // namespace tilefft
