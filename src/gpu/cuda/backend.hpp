// All that the API needs of the CUDA back end, in terms that need no CUDA header.
// A build without CUDA links absent.cpp in its place.
#pragma once

#include <memory>

#include "runtime/executor.hpp"
#include "tilefft/system.hpp"

namespace tilefft::cuda_backend {

/// `paired` says which alignment to prepare now. The other is prepared when a run first needs it.
std::unique_ptr<Executor> make_executor(const Problem& problem, int device, bool paired);

void precompile(const Problem& problem, int architecture, bool paired);

int gpu_count();
int current_gpu();

/// Fills in all but the version.
SystemInfo system_info();

/// Throws if `address` is GPU memory: the device is optional in a view, so that slip is easy, and
/// the CPU would crash on it. It does not start CUDA if the process has not used it.
void check_host_pointer(const void* address, const char* name);

bool is_capturing(int device, Stream stream);
void synchronize(int device, Stream stream);

class Gpu;

/// Null for the CPU. It is another after each reset of the GPU, so it belongs in a cache's key.
Gpu* gpu_of(Device device);

void* allocate(const Gpu& gpu, std::size_t bytes);
void release(const Gpu& gpu, void* address) noexcept;

/// From the pool, in the order of `stream`.
void* borrow(Gpu& gpu, std::size_t bytes, Stream stream);
void give_back(const Gpu& gpu, void* address, Stream stream) noexcept;

/// Between the host and the device, either way. Waits for the stream, and for the copy.
void copy(int device, void* to, const void* from, std::size_t bytes, Stream stream);

/// To memory that no work is using. It waits for no stream of the caller's.
void upload(int device, void* to, const void* from, std::size_t bytes);

}  // namespace tilefft::cuda_backend
