#include "gpu/timing.hpp"

#include <cuda_runtime_api.h>

#include <fmt/format.h>

#include "gpu/helper_kernels.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench {
namespace {

double milliseconds(const std::function<void()>& run) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  // The first run keeps the GPU busy while the second is queued, so the time is the GPU's alone.
  run();
  cudaEventRecord(start);
  run();
  cudaEventRecord(stop);
  require_success(cudaEventSynchronize(stop), "a timed run");
  float elapsed = 0;
  cudaEventElapsedTime(&elapsed, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return elapsed;
}

template <class Real>
testing::Values read_as(const View& view) {
  const Memory packed(checked_product(view.shape, "view") * size_of(view.dtype), view.device);
  gather(view, packed.data());
  std::vector<Real> reals(packed.bytes() / sizeof(Real));
  packed.copy_to_host(reals.data());
  if (!is_complex(view.dtype)) return {reals.begin(), reals.end()};
  testing::Values values;
  for (std::size_t i = 0; i < reals.size(); i += 2) values.emplace_back(reals[i], reals[i + 1]);
  return values;
}

}  // namespace

Bench gpu_bench() {
  return {milliseconds,
          [](const View& view) {
            return real_type_of(view.dtype) == DType::float32 ? read_as<float>(view)
                                                              : read_as<double>(view);
          },
          device_distance,
          [](const View& view) { cudaMemsetAsync(view.data, 0xFF, packed_bytes(view)); },
          copy_bytes};
}

void require_success(int status, std::string_view what) {
  if (status != 0) throw DeviceError(fmt::format("{} failed with status {}", what, status));
}

}  // namespace tilefft::bench
