// Gathers what there is to say about a job.
#pragma once

#include "runtime/executor.hpp"
#include "tilefft/explanation.hpp"

namespace tilefft {

/// All but the passes.
Explanation explain_layout(const Problem& problem, Device device, int architecture = 0);

Explanation explain_plan(const Executor& executor, Device device);

/// For an `architecture`, or where a plan would cost too much. Otherwise the plan should explain.
std::optional<Explanation> explain_unplanned(const View& input, const View& output,
                                             const Options& options, int architecture);

}  // namespace tilefft
