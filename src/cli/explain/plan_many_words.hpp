// Reads plan-many arguments as people type or paste them: `n={4, 6} batch=32 type=CUFFT_R2C`.
#pragma once

#include "tilefft/explanation.hpp"

namespace tilefft::cli {

/// A shell may have split a list at its spaces, or expanded `n={4,6}` to `n=4 n=6`.
PlanMany read_plan_many(const std::vector<std::string>& words);

}  // namespace tilefft::cli
