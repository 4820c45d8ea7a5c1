// Decides how a job's last pass sums.
#pragma once

#include "planner/pass.hpp"
#include "planner/pass_model.hpp"

namespace tilefft {

/// `form` as the line of the pass that sums. `reads_input` if that is the job's only pass.
LineForm summing(const Problem& problem, LineForm form, bool reads_input, const PassModel& model);

/// Fills in `sum_factors`, once the pass has its `factors`.
void set_sum_factors(const Problem& problem, Pass& pass);

/// How many items lie closer together in the source than the terms of one do.
long_index side_by_side_items(const Pass& pass);

}  // namespace tilefft
