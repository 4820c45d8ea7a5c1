#include <bit>

#include "gpu/cuda/module.hpp"
#include "gpu/kernels/median.hpp"

namespace tilefft::cuda_backend {

void Gpu::run_routine(const Routine& routine, Scalar compute, int /*workers*/,
                      Stream stream) const {
  constexpr std::array<const char*, std::variant_size_v<Routine>> names{
      "tilefft_Extend",   "tilefft_FoldEdges", "tilefft_OverlapAdd", "tilefft_FindBands",
      "tilefft_SumBands", "tilefft_Unwrap",    "tilefft_Coherence",  "tilefft_Median"};
  const Current current(*this);
  const Module& module = lasting_module(*this, routines_request(compute, hardware_.architecture));
  CUfunction kernel = module.kernel(names[routine.index()], 0);
  std::visit(
      [&]<class Own>(Own own) {
        const long_index results = own.lines.count * own.width;
        if (results == 0) return;
        if constexpr (std::is_same_v<Own, Median>) {
          // Fewer lines to a block fill the GPU better, but should still fill a sector.
          const auto to_fill = static_cast<std::uint64_t>(results / (2 * multiprocessors()));
          own.block_lines = own.count <= kernels::longest_short_median
                                ? kernels::median_threads
                                : static_cast<int>(std::clamp<std::uint64_t>(
                                      std::bit_floor(to_fill), 8, kernels::most_median_lines));
          launch_kernel(kernel, (results - 1) / own.block_lines + 1, kernels::median_threads, 0, 1,
                        &own, stream);
        } else {
          constexpr int threads = 128;
          const long_index wanted = results * (std::is_same_v<Own, FindBands> ? Hardware::warp : 1);
          launch_kernel(kernel, std::min((wanted - 1) / threads + 1, 1LL << 20), threads, 0, 1,
                        &own, stream);
        }
      },
      routine);
}

}  // namespace tilefft::cuda_backend
