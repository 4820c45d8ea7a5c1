// What NVRTC compiles. TILEFFT_KERNEL is the braced value of a `PassKernel`.
#ifdef TILEFFT_SUMS
#include "gpu/kernels/sums.hpp"
#else
#include "gpu/kernels/pass.hpp"
#endif
#include "gpu/kernels/callbacks.cuh"
#include "tilefft/tile/thread_block.hpp"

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

struct ClusterBlock : tile::cuda_block<threads> {
  static Real shuffle_xor(Real value, int mask) { return __shfl_xor_sync(~0U, value, mask); }

  static bool any(bool is_true, bool in_warp) {
    return (in_warp ? __any_sync(~0U, is_true) : __syncthreads_or(is_true)) != 0;
  }

  static void prefetch(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
  }

  static void cluster_sync() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  }

  static Complex load_peer(const Complex* address, unsigned rank) {
    auto place = static_cast<unsigned>(__cvta_generic_to_shared(address));
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(place) : "r"(rank));
    return load_cluster(place, Real{});
  }

 private:
  static tile::complex<float> load_cluster(unsigned place, float /*precision*/) {
    float re, im;
    asm volatile("ld.shared::cluster.v2.f32 {%0, %1}, [%2];" : "=f"(re), "=f"(im) : "r"(place));
    return {re, im};
  }
  static tile::complex<double> load_cluster(unsigned place, double /*precision*/) {
    double re, im;
    asm volatile("ld.shared::cluster.v2.f64 {%0, %1}, [%2];" : "=d"(re), "=d"(im) : "r"(place));
    return {re, im};
  }
};

extern "C" __global__ void __launch_bounds__(threads, Spec::kernel.resident_blocks)
    tilefft_pass(const __grid_constant__ ArgumentsOf<Spec> arguments) {
  extern __shared__ __align__(16) char shared[];
  constexpr unsigned cluster = Spec::kernel.cluster;
  const unsigned rank = blockIdx.x % cluster;
  const unsigned index =
      arguments.backwards ? gridDim.x - cluster - (blockIdx.x - rank) + rank : blockIdx.x;
  const BlockContext<Spec, ClusterBlock, Callbacks> context{{}, index, arguments, {}, shared};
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
