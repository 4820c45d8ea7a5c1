// What NVRTC compiles for lengths that are run-time values. TILEFFT_REAL is float or double.
#include "gpu/kernels/any_length.hpp"
#include "tilefft/tile/thread_block.hpp"

namespace tilefft::kernels {

extern "C" __global__ void __launch_bounds__(any_length_threads)
    tilefft_pass(const __grid_constant__ AnyLengthArguments<TILEFFT_REAL> arguments) {
  extern __shared__ __align__(16) char shared[];
  transform_any_length(tile::cuda_block<any_length_threads>{}, blockIdx.x, arguments, shared);
}

}  // namespace tilefft::kernels
