// Runs a job on the calling thread.
#pragma once

#include <memory>

#include "planner/executor.hpp"

namespace tilefft::cpu_backend {

std::unique_ptr<Executor> make_executor(const Problem& problem);

}  // namespace tilefft::cpu_backend
