// What NVRTC compiles. TILEFFT_KERNEL is the braced value of a `LineKernel`.
#include "cuda/kernels/lines.hpp"

namespace tilefft::kernels {

struct Spec {
  static constexpr LineKernel kernel = TILEFFT_KERNEL;
};

constexpr int threads = Spec::kernel.fft.thread_count();

extern "C" __global__ void __launch_bounds__(threads, Spec::kernel.resident_blocks)
    tilefft_pass(const __grid_constant__ LineArguments arguments) {
  extern __shared__ __align__(16) char shared[];
  const tile::cuda_block<threads> block;
  LineGroup<Spec, tile::cuda_block<threads>>(block, blockIdx.x, arguments, shared).transform();
}

}  // namespace tilefft::kernels
