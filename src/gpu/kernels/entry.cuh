// What NVRTC compiles. TILEFFT_KERNEL is the braced value of a `PassKernel`.
#ifdef TILEFFT_SUMS
#include "gpu/kernels/sums.hpp"
#else
#include "gpu/kernels/pass.hpp"
#endif
#include "gpu/kernels/callbacks.cuh"
#include "gpu/kernels/device_block.cuh"

namespace tilefft::kernels {

struct Spec {
  static constexpr PassKernel kernel = TILEFFT_KERNEL;
};

using Real = RealOf<Spec>;
using Complex = tile::complex<Real>;
constexpr int threads = Spec::kernel.thread_count();
using Callbacks =
    UserCallbacks<Real, Spec::kernel.lines[0].form.source.chain,
                  Spec::kernel.lines[Spec::kernel.lines.size - 1].form.first_store_chain()>;

extern "C" __global__ void __launch_bounds__(threads, Spec::kernel.resident_blocks)
    tilefft_pass(const __grid_constant__ ArgumentsOf<Spec> arguments) {
  extern __shared__ __align__(16) char shared[];
  constexpr unsigned cluster = Spec::kernel.cluster;
  const unsigned rank = blockIdx.x % cluster;
  const unsigned index =
      arguments.backwards ? gridDim.x - cluster - (blockIdx.x - rank) + rank : blockIdx.x;
  const BlockContext<Spec, DeviceBlock<Real, threads>, Callbacks> context{
      {}, index, arguments, {}, shared};
#ifdef TILEFFT_SUMS
  sum_lines(context);
#else
  run_pass(context);
#endif
}

#ifdef TILEFFT_SUMS
extern "C" __global__ void __launch_bounds__(total_threads)
    tilefft_total(const __grid_constant__ ArgumentsOf<Spec> arguments) {
  __shared__ Complex shared[total_threads];
  total_sums(BlockContext<Spec, tile::cuda_block<total_threads>, Callbacks>{
      {}, blockIdx.x, arguments, {}, shared});
}
#endif

}  // namespace tilefft::kernels
