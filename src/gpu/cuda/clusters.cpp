#include "gpu/cuda/clusters.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace tilefft::cuda_backend {
namespace {

/// The driver answers only about a kernel, and the answer decides which of ours are compiled. So it
/// is asked about one that does nothing, with blocks that each fill a multiprocessor. Null if
/// the driver's compiler is switched off.
CUfunction empty_kernel(const Gpu& gpu) {
  constexpr const char* ptx =
      ".version 7.8\n.target sm_90\n.address_size 64\n.entry empty() {ret;}";
  static std::mutex mutex;
  static auto& kernels = *new std::map<const Gpu*, CUfunction>;
  const std::lock_guard lock(mutex);
  if (kernels.contains(&gpu)) return kernels[&gpu];
  const Gpu::Setup setup(gpu);
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  if (driver().cuModuleLoadData(&module, ptx) == CUDA_SUCCESS) {
    check(driver().cuModuleGetFunction(&kernel, module, "empty"), "find a kernel");
    check(driver().cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      gpu.hardware().block_shared_bytes),
          "reserve shared memory");
  }
  return kernels[&gpu] = kernel;
}

}  // namespace

int largest_cluster(const Gpu& gpu, CUcontext context) {
  const Hardware& whole = gpu.hardware();
  CUfunction kernel = whole.max_cluster > 1 ? empty_kernel(gpu) : nullptr;
  if (kernel == nullptr) return whole.max_cluster;
  const auto blocks = static_cast<unsigned>(whole.max_cluster);
  const auto shared_bytes = static_cast<unsigned>(whole.block_shared_bytes);
  const CUlaunchConfig config{blocks,  1,       1, Hardware::max_block_threads, 1, 1, shared_bytes,
                              nullptr, nullptr, 0};
  int size = 0;
  check(driver().cuCtxPushCurrent(context), "select the stream's context");
  const CUresult result = driver().cuOccupancyMaxPotentialClusterSize(&size, kernel, &config);
  driver().cuCtxPopCurrent(&context);
  if (result != CUDA_SUCCESS) return 1;
  return static_cast<int>(std::bit_floor(std::clamp<unsigned>(size, 1, blocks)));
}

}  // namespace tilefft::cuda_backend
