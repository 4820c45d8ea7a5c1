// Chooses the layouts in shared memory by counting the bank conflicts of each.
// Shared memory serves 128 bytes per cycle: 16 threads of complex64 or 8 of complex128, if their
// addresses differ modulo 128 bytes.
#pragma once

#include "gpu/kernels/pass_kernel.hpp"

namespace tilefft {

/// Fills in the kernel's layouts, each spanning at most `max_values` values. The tile itself must
/// fit in that.
void choose_shared_layouts(LineKernel& kernel, int complex_bytes, int max_values);

/// The cycles that the worst exchange takes, over those of one with no conflicts.
double worst_conflict(const PassKernel& pass);

}  // namespace tilefft
