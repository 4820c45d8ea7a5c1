// The CPU as a device.
#pragma once

#include "runtime/backend.hpp"

namespace tilefft::cpu_backend {

const Backend& the_cpu();

/// The widest in use.
const char* instruction_set();

std::unique_ptr<Executor> make_executor(const Problem& problem);

/// All three arrays are of `type`.
void sum_directly(const DirectSum& sum, DType type, int workers);

void run_routine(const Routine& routine, Scalar compute, int workers);

}  // namespace tilefft::cpu_backend
