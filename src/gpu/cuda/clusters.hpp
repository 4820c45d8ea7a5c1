// How large a cluster the driver will launch. A part of a GPU may have too few multiprocessors
// together for the architecture's largest: under MIG or MPS, or in a green context.
#pragma once

#include "gpu/cuda/gpu.hpp"

namespace tilefft::cuda_backend {

/// A power of two that holds for every kernel in `context`, the GPU's own or a green one.
int largest_cluster(const Gpu& gpu, CUcontext context);

}  // namespace tilefft::cuda_backend
