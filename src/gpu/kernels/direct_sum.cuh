// What NVRTC compiles for a direct sum. TILEFFT_VALUE is a real or a complex type.
#include "gpu/kernels/direct_sum.hpp"
#include "tilefft/tile/thread_block.hpp"

namespace tilefft::kernels {

struct VotingBlock : tile::cuda_block<direct_threads> {
  static bool any(bool is_true, bool /*in_warp*/) { return __syncthreads_or(is_true) != 0; }
};

extern "C" __global__ void __launch_bounds__(direct_threads)
    tilefft_pass(const __grid_constant__ DirectArguments arguments) {
  __shared__ TILEFFT_VALUE shared[direct_shared_values];
  sum_directly(VotingBlock{}, blockIdx.x, arguments, shared);
}

extern "C" __global__ void __launch_bounds__(direct_threads)
    tilefft_total(const __grid_constant__ DirectArguments arguments) {
  add_parts<TILEFFT_VALUE>(VotingBlock{}, blockIdx.x, arguments);
}

}  // namespace tilefft::kernels
