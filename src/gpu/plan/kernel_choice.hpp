// Chooses the GPU kernel for a pass: its radices, values per thread, lines per block and staging.
#pragma once

#include <string>
#include <vector>

#include "gpu/kernels/pass_kernel.hpp"
#include "gpu/plan/hardware.hpp"
#include "planner/pass.hpp"

namespace tilefft {

/// Up to `count` kernels that can run the pass, the cheapest by the cost model first.
std::vector<PassKernel> rank_kernels(const Pass& pass, const Hardware& hardware, std::size_t count);

/// The same, leaving out those that differ from a better one only in their radices.
std::vector<PassKernel> varied_kernels(const Pass& pass, const Hardware& hardware,
                                       std::size_t count);

PassKernel choose_kernel(const Pass& pass, const Hardware& hardware);

/// "radices 16 x 16 x 2(8) on 16 lines; 512 threads, 65536 bytes shared". In brackets are the
/// butterflies per thread.
std::string describe(const PassKernel& kernel);

}  // namespace tilefft
