// Runs a job on the CPU.
#pragma once

#include <memory>

#include "line/direct_sum.hpp"
#include "runtime/executor.hpp"

namespace tilefft::cpu_backend {

std::unique_ptr<Executor> make_executor(const Problem& problem);

/// All three arrays are of `type`.
void sum_directly(const DirectSum& sum, DType type, int workers);

/// The widest in use.
const char* instruction_set();

}  // namespace tilefft::cpu_backend
