// What NVRTC compiles. TILEFFT_KERNEL is the braced value of a `PassKernel`, and the headers
// load_callback and store_callback are the user's source, or empty.
#ifdef TILEFFT_SUMS
#include "gpu/kernels/sums.hpp"
#elif defined(TILEFFT_TRENDS)
#include "gpu/kernels/trends.hpp"
#else
#include "gpu/kernels/pass.hpp"
#endif
#include "tilefft/tile/thread_block.hpp"

// The library's own callbacks, which such a source only names.
#if defined(TILEFFT_LOAD_CALLBACK) || defined(TILEFFT_STORE_CALLBACK)
#include "gpu/kernels/chirp_table.hpp"
#include "gpu/kernels/scatter.hpp"
#endif

// clang-format off
namespace load_side {
#include "load_callback"
}
namespace store_side {
#include "store_callback"
}
// clang-format on

namespace tilefft::kernels {

struct Spec {
  static constexpr PassKernel kernel = TILEFFT_KERNEL;
};

using Real = RealOf<Spec>;
using Complex = tile::complex<Real>;
using Pair = Choice<Spec::kernel.compute == Scalar::float64, double2, float2>::type;
constexpr int threads = Spec::kernel.thread_count();
constexpr Chain load_chain = Spec::kernel.lines[0].form.source.chain;
constexpr Chain store_chain =
    Spec::kernel.lines[Spec::kernel.lines.size - 1].form.first_store_chain();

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

constexpr bool callback_takes_reals(const Chain& chain) {
  for (const ElementStep& step : chain.steps) {
    if (step.operation == Operation::callback) return step.real;
  }
  return false;
}

/// Calls the user's function with the types that it expects. One that writes may return nothing.
template <bool TakesReals, bool Returns, class Function>
Complex call_user(const Function& function, const Complex& value) {
  if constexpr (TakesReals && Returns) {
    return {function(value.re), 0};
  } else if constexpr (TakesReals) {
    function(value.re);
  } else if constexpr (Returns) {
    const Pair result = function(Pair{value.re, value.im});
    return {result.x, result.y};
  } else {
    function(Pair{value.re, value.im});
  }
  return value;
}

struct UserCallbacks {
  struct {
    Complex operator()(const Complex& value, const long_index* index, void* user) const {
#ifdef TILEFFT_LOAD_CALLBACK
      return call_user<callback_takes_reals(load_chain), true>(
          [&](auto given) { return load_side::callback(given, index, user); }, value);
#else
      return value;
#endif
    }
  } load;
  struct {
    Complex operator()(const Complex& value, const long_index* index, void* user) const {
#ifdef TILEFFT_STORE_CALLBACK
      return call_user<callback_takes_reals(store_chain), store_chain.touches_memory>(
          [&](auto given) { return store_side::callback(given, index, user); }, value);
#else
      return value;
#endif
    }
  } store;
};

extern "C" __global__ void __launch_bounds__(threads, Spec::kernel.resident_blocks)
    tilefft_pass(const __grid_constant__ ArgumentsOf<Spec> arguments) {
  extern __shared__ __align__(16) char shared[];
  constexpr unsigned cluster = Spec::kernel.cluster;
  const unsigned rank = blockIdx.x % cluster;
  const unsigned index =
      arguments.backwards ? gridDim.x - cluster - (blockIdx.x - rank) + rank : blockIdx.x;
  const BlockContext<Spec, ClusterBlock, UserCallbacks> context{{}, index, arguments, {}, shared};
#ifdef TILEFFT_SUMS
  sum_lines(context);
#elif defined(TILEFFT_TRENDS)
  fit_trends(context);
#else
  run_pass(context);
#endif
}

#ifdef TILEFFT_SUMS
extern "C" __global__ void __launch_bounds__(total_threads)
    tilefft_total(const __grid_constant__ ArgumentsOf<Spec> arguments) {
  __shared__ Complex shared[total_threads];
  total_sums(BlockContext<Spec, tile::cuda_block<total_threads>, UserCallbacks>{
      {}, blockIdx.x, arguments, {}, shared});
}
#endif

}  // namespace tilefft::kernels
