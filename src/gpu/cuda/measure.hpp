// Picks a job's kernels by timing the cost model's best few, on buffers of its own.
#pragma once

#include <functional>

#include "gpu/cuda/gpu.hpp"
#include "gpu/kernels/pass_kernel.hpp"
#include "planner/schedule.hpp"

namespace tilefft::cuda_backend {

/// Replaces each of `kernels`, one for each launch of each loop, by the fastest. A winner is
/// remembered on disk for that kind of GPU. A job with a callback is left alone, since running
/// that could do anything. `chirp_table` gives a pass its `Launch::chirp`.
void measure_kernels(const Gpu& gpu, const Hardware& hardware, const Problem& problem,
                     const Schedule& schedule, bool paired,
                     const std::function<char*(const Pass&)>& chirp_table,
                     std::vector<KernelChoice>& kernels);

}  // namespace tilefft::cuda_backend
