// The only way that tile code reaches its threads, so the same text runs on a GPU and on host
// fibers.
#pragma once

#include "tilefft/tile/config.hpp"

namespace tilefft::tile {

/// `thread()` numbers the caller from 0. `sync()` returns once every thread has called it, with
/// their writes to shared memory visible.
template <class Block>
concept thread_block = requires(const Block& block) {
  int{block.thread()};
  block.sync();
};

/// A block of one thread, for tiles on the host.
struct single_thread {
  TILEFFT_INLINE static constexpr int thread() { return 0; }
  TILEFFT_INLINE static constexpr void sync() {}
};

#ifdef __CUDACC__
/// A one-dimensional CUDA block of at most `MaxThreads` threads. A tight bound lets the compiler
/// drop the tests for spare threads.
template <int MaxThreads = 1024>
struct cuda_block {
  TILEFFT_INLINE static int thread() {
#ifdef __CUDA_ARCH__
    const unsigned index = threadIdx.x;
    __builtin_assume(index < MaxThreads);
    return static_cast<int>(index);
#else
    return 0;
#endif
  }

  TILEFFT_INLINE static void sync() {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
};
#endif

}  // namespace tilefft::tile
