// What NVRTC compiles for a relay. TILEFFT_KERNELS is a braced list of each pass's `PassKernel`.
#include "gpu/kernels/relay.hpp"

#include "gpu/kernels/callbacks.cuh"
#include "gpu/kernels/device_block.cuh"

namespace tilefft::kernels {

struct Relay {
  static constexpr PassKernel kernels[] = TILEFFT_KERNELS;
};

constexpr int pass_count = relay_passes<Relay>;
using First = RelaySpec<Relay, 0>;
using Last = RelaySpec<Relay, pass_count - 1>;
using Real = RealOf<First>;
using Callbacks =
    UserCallbacks<Real, First::kernel.lines[0].form.source.chain,
                  Last::kernel.lines[Last::kernel.lines.size - 1].form.first_store_chain()>;

/// Once it returns, all that the counted blocks did can be seen.
inline void wait_at(const unsigned* counter, unsigned count) {
  for (unsigned seen = 0; seen < count;)
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
}

extern "C" __global__ void __launch_bounds__(TILEFFT_THREADS, First::kernel.resident_blocks)
    tilefft_pass(const __grid_constant__ RelayArguments<Relay> arguments) {
  extern __shared__ __align__(16) char shared[];
  __shared__ unsigned drawn[3];
  const RelayOrder& order = arguments.order;
  if (threadIdx.x == 0) {
    const RelayTask task = order.task_of(atomicAdd(order.counters, 1), pass_count);
    drawn[0] = task.pass;
    drawn[1] = task.slice;
    drawn[2] = task.block;
    if (task.pass >= 0) {
      const RelayGate gate = order.gate_of(task, pass_count);
      wait_at(order.counters + gate.counter, gate.count);
    }
  }
  __syncthreads();
  const auto own_task = [&] { return RelayTask{static_cast<int>(drawn[0]), drawn[1], drawn[2]}; };
  if (own_task().pass < 0) return;
  with_pass(own_task().pass, arguments.passes, [&](auto pass, const auto& own) {
    using Spec = RelaySpec<Relay, decltype(pass)::value>;
    constexpr int threads = Spec::kernel.thread_count();
    // A barrier does not wait for threads that have left.
    if (threads < TILEFFT_THREADS && threadIdx.x >= threads) return;
    run_task<Spec>(DeviceBlock<Real, threads>{}, order, order.passes[pass], own_task(), own,
                   Callbacks{}, shared);
    const RelayTask task{pass, drawn[1]};
    if (!order.is_awaited(task, pass_count)) return;
    __syncthreads();
    if (threadIdx.x > 0) return;
    const unsigned* counter = order.counters + order.counter_of(pass, task.slice);
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
  });
}

}  // namespace tilefft::kernels
