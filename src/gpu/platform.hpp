// What there is to ask of CUDA before a GPU is chosen, in terms that need no CUDA header.
// A build without CUDA links absent.cpp in its place.
#pragma once

#include "runtime/backend.hpp"
#include "tilefft/system.hpp"

namespace tilefft::cuda_backend {

const Backend& open_gpu(int index);

void precompile(const Problem& problem, int architecture, bool paired);

int gpu_count();
int current_gpu();

/// Fills in all but the version.
SystemInfo system_info();

/// It does not start CUDA if the process has not used it.
bool is_gpu_memory(const void* address);

}  // namespace tilefft::cuda_backend
