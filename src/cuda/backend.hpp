// All that the API needs of the CUDA back end, in terms that need no CUDA header.
// A build without CUDA links absent.cpp in its place.
#pragma once

#include <memory>

#include "planner/executor.hpp"
#include "tilefft/system.hpp"

namespace tilefft::cuda_backend {

/// `paired` says which alignment to prepare now. The other is prepared when a run first needs it.
std::unique_ptr<Executor> make_executor(const Problem& problem, int device, bool paired);

void precompile(const Problem& problem, int architecture, bool paired);

int gpu_count();

/// Fills in all but the version.
SystemInfo system_info();

/// Whether `address` is GPU memory. False, without starting CUDA, if the process has not used it.
bool is_gpu_memory(const void* address);

void* allocate(int device, std::size_t bytes);
void release(int device, void* address) noexcept;

/// From the pool, in the order of `stream`.
void* borrow(int device, std::size_t bytes, Stream stream);
void give_back(int device, void* address, Stream stream) noexcept;

/// Between the host and the device, either way. Waits for the default stream, and for the copy.
void copy(int device, void* to, const void* from, std::size_t bytes);

}  // namespace tilefft::cuda_backend
