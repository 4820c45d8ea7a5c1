// What NVRTC compiles for the routines. TILEFFT_REAL is float or double.
#include "gpu/kernels/median.hpp"
#include "tilefft/tile/thread_block.hpp"

namespace tilefft::kernels {

using Real = TILEFFT_REAL;

/// The grid may be smaller than the work.
template <class Routine>
void run_each(const Routine& routine) {
  const long_index step = long_index{gridDim.x} * blockDim.x;
  for (long_index i = long_index{blockIdx.x} * blockDim.x + threadIdx.x;
       i < routine.lines.count * routine.width; i += step)
    routine.template run<Real>(routine.lines.offsets_of(i / routine.width), i % routine.width);
}

#define TILEFFT_ROUTINE(Name)                                                       \
  extern "C" __global__ void tilefft_##Name(const __grid_constant__ Name routine) { \
    run_each(routine);                                                              \
  }

TILEFFT_ROUTINE(Extend)
TILEFFT_ROUTINE(FoldEdges)
TILEFFT_ROUTINE(OverlapAdd)
TILEFFT_ROUTINE(SumBands)
TILEFFT_ROUTINE(Unwrap)
TILEFFT_ROUTINE(Coherence)

/// A warp takes a band.
extern "C" __global__ void tilefft_FindBands(const __grid_constant__ FindBands routine) {
  const long_index warps = long_index{gridDim.x} * blockDim.x / 32;
  for (long_index band = (long_index{blockIdx.x} * blockDim.x + threadIdx.x) / 32;
       band < routine.width; band += warps) {
    BandRange range = routine.range_of<Real>(band, threadIdx.x % 32, 32);
    for (int mask = 16; mask > 0; mask /= 2) {
      range = {min(range.first, __shfl_xor_sync(~0U, range.first, mask)),
               max(range.end, __shfl_xor_sync(~0U, range.end, mask))};
    }
    if (threadIdx.x % 32 == 0) routine.to<BandRange>({})[band] = range;
  }
}

struct AtomicBlock : tile::cuda_block<median_threads> {
  static void add(unsigned* address, unsigned value) { atomicAdd(address, value); }
  template <class Key>
  static void lower(Key* address, Key value) {
    atomicMin(address, value);
  }
  template <class Key>
  static void raise(Key* address, Key value) {
    atomicMax(address, value);
  }
};

extern "C" __global__ void __launch_bounds__(median_threads)
    tilefft_Median(const __grid_constant__ Median routine) {
  __shared__ MedianShared<Real> shared;
  if (routine.block_lines == median_threads)
    return take_short_median<Real>(routine, long_index{blockIdx.x} * median_threads + threadIdx.x);
  take_medians(AtomicBlock{}, blockIdx.x, routine, shared);
}

}  // namespace tilefft::kernels
