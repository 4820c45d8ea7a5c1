// Runs a job on the CPU.
#pragma once

#include <memory>

#include "runtime/executor.hpp"

namespace tilefft::cpu_backend {

std::unique_ptr<Executor> make_executor(const Problem& problem);

/// The widest in use.
const char* instruction_set();

}  // namespace tilefft::cpu_backend
