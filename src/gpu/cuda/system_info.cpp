#include "gpu/cuda/compiler.hpp"
#include "gpu/cuda/disk_cache.hpp"
#include "gpu/cuda/gpu.hpp"
#include "gpu/platform.hpp"

namespace tilefft::cuda_backend {

SystemInfo system_info() {
  SystemInfo info;
  info.no_gpu_reason = driver_failure();
  for (int index = 0; index < gpu_count(); ++index) info.gpus.push_back(describe_gpu(index));
  info.compiler = describe_compiler();
  info.cache_directory = cache_directory().string();
  return info;
}

}  // namespace tilefft::cuda_backend
