// The `Block` of a kernel on a GPU. line_site.hpp says what it must have.
#pragma once

#include "tilefft/tile/complex.hpp"
#include "tilefft/tile/thread_block.hpp"

namespace tilefft::kernels {

template <class Real, int Threads>
struct DeviceBlock : tile::cuda_block<Threads> {
  using Complex = tile::complex<Real>;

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

}  // namespace tilefft::kernels
