#include "gpu/kernels/direct_sum.hpp"

#include <limits>

#include "gpu/cuda/module.hpp"

namespace tilefft::cuda_backend {

void Gpu::sum_directly(const DirectSum& sum, DType type, int /*workers*/, Stream stream) const {
  constexpr long_index most_parts = 1024;
  const Current current(*this);
  const Module& module = lasting_module(*this, direct_sum_request(type, hardware_.architecture));
  kernels::DirectArguments arguments{sum};
  const long_index runs = arguments.runs();
  if (runs > std::numeric_limits<int>::max())
    throw Unsupported("method: the result has too many rows for a direct sum. Use the FFT.");
  const long_index blocks_to_fill = long_index{multiprocessors()} * hardware_.blocks / 2;
  arguments.parts = std::clamp(blocks_to_fill / runs, 1LL,
                               std::min(most_parts, sum.tap_rows * arguments.tap_runs()));
  const long_index blocks = runs * arguments.parts;
  const auto partial =
      borrow(blocks > runs ? blocks * kernels::direct_results * size_of(type) : 0, stream);
  arguments.partial = partial.get();
  const auto launch = [&](const char* name, long_index count) {
    launch_kernel(module.kernel(name, 0), count, kernels::direct_threads, 0, 1, &arguments, stream);
  };
  launch("tilefft_pass", blocks);
  if (partial) launch("tilefft_total", runs);
}

}  // namespace tilefft::cuda_backend
