#include "gpu/timing.hpp"

#include <cuda_runtime_api.h>

#include <chrono>

#include <fmt/format.h>

#include "gpu/helper_kernels.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench {
namespace {

constexpr double enough_milliseconds = 25;

/// `before` keeps the GPU busy while `run` is queued, so the time is the GPU's alone.
double event_milliseconds(const std::function<void()>& before, const std::function<void()>& run) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  before();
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
  return {[](const std::function<void()>& run) { return event_milliseconds(run, run); },
          [](const View& view) {
            return real_type_of(view.dtype) == DType::float32 ? read_as<float>(view)
                                                              : read_as<double>(view);
          },
          [](const View& a, const View& b) {
            synchronize();
            return device_distance(a, b);
          },
          [](const View& view) { cudaMemsetAsync(view.data, 0xFF, packed_bytes(view)); },
          copy_bytes,
          enough_milliseconds};
}

double queued_milliseconds(const std::function<void()>& run) {
  const auto calls = [&] {
    for (int call = 0; call < burst; ++call) run();
  };
  return event_milliseconds([] { stall(5); }, calls) / burst;
}

double host_milliseconds(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

void synchronize() { require_success(cudaDeviceSynchronize(), "the GPU's work"); }

void require_success(int status, std::string_view what) {
  // cuFFT has the same number for it.
  if (status == cudaErrorMemoryAllocation)
    throw OutOfMemory(fmt::format("{} ran out of memory", what));
  if (status != 0) throw DeviceError(fmt::format("{} failed with status {}", what, status));
}

}  // namespace tilefft::bench
