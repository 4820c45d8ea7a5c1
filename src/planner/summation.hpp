// Decides how a job's last pass sums.
#pragma once

#include "planner/pass.hpp"
#include "problem/problem.hpp"

namespace tilefft {

/// `may_twin` if the device takes twins, and the pass reads the job's input.
Summation summation(const Problem& problem, const LineSide& term, bool may_twin,
                    const Batch& terms);

/// Fills in `sum_factors`, once the pass has its `factors`.
void set_sum_factors(const Problem& problem, Pass& pass);

/// How many items lie closer together in the source than the terms of one do.
long_index side_by_side_items(const Pass& pass);

}  // namespace tilefft
