// Describes a plan in words.
#pragma once

#include "planner/executor.hpp"

namespace tilefft {

std::string explain_plan(const Executor& executor, Device device);

}  // namespace tilefft
