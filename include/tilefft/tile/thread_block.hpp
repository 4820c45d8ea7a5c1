// The only way that tile code reaches its threads, so the same text runs on a GPU and on host
// fibers.
#pragma once

#include "tilefft/tile/config.hpp"

namespace tilefft::tile {

/// `thread()` numbers the caller from 0. `sync()` returns once every thread has called it, with
/// their writes to shared memory visible. A block may also state a constant `max_threads`, and then
/// a tile that needs more is a compile error.
template <class Block>
concept thread_block = requires(const Block& block) {
  int{block.thread()};
  block.sync();
};

namespace detail {

template <class Block, int Count>
concept too_few_threads = (Block::max_threads < Count);

/// `block.thread()`, for work that is dealt among `Count` threads.
template <int Count, class Block>
TILEFFT_INLINE constexpr int thread_among(const Block& block) {
  static_assert(!too_few_threads<Block, Count>,
                "the block has too few threads, so part of the tile would be left out; use a block "
                "of at least the distribution's or FFT's thread_count, such as "
                "cuda_block<Fft::thread_count>, or give each thread more values");
  return block.thread();
}

}  // namespace detail

/// A block of one thread, for tiles on the host.
struct single_thread {
  static constexpr int max_threads = 1;

  TILEFFT_INLINE static constexpr int thread() { return 0; }
  TILEFFT_INLINE static constexpr void sync() {}
};

#ifdef __CUDACC__
/// A one-dimensional CUDA block of at most `MaxThreads` threads. A tight bound lets the compiler
/// drop the tests for spare threads.
template <int MaxThreads = 1024>
struct cuda_block {
  static_assert(MaxThreads >= 1 && MaxThreads <= 1024,
                "a CUDA block has 1 to 1024 threads; for a tile that needs more, take fewer lines "
                "or give each thread more values");
  static constexpr int max_threads = MaxThreads;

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
