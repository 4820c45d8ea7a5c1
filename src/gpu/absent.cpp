// The CUDA back end of a build for the CPU alone.
#include "gpu/platform.hpp"

namespace tilefft::cuda_backend {
namespace {

constexpr const char* reason = "this build of tilefft has no CUDA support";

[[noreturn]] void refuse() {
  throw DeviceError(std::string("device: no GPU, because ") + reason +
                    ". Use the CPU, or build where the CUDA toolkit is installed.");
}

}  // namespace

const Backend& open_gpu(int /*index*/) { refuse(); }

void precompile(const Problem& /*problem*/, int /*architecture*/, bool /*paired*/) { refuse(); }

int gpu_count() { return 0; }
int current_gpu() { refuse(); }

SystemInfo system_info() {
  SystemInfo info;
  info.no_gpu_reason = reason;
  info.compiler = "none";
  return info;
}

bool is_gpu_memory(const void* /*address*/) { return false; }

}  // namespace tilefft::cuda_backend
