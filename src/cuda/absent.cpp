// The CUDA back end of a build for the CPU alone.
#include "cuda/backend.hpp"

namespace tilefft::cuda_backend {
namespace {

constexpr const char* reason = "this build of tilefft has no CUDA support";

[[noreturn]] void refuse() {
  throw DeviceError(std::string("device: no GPU, because ") + reason +
                    ". Use the CPU, or build where the CUDA toolkit is installed.");
}

}  // namespace

std::unique_ptr<Executor> make_executor(const Problem& /*problem*/, int /*device*/,
                                        bool /*paired*/) {
  refuse();
}

void precompile(const Problem& /*problem*/, int /*architecture*/, bool /*paired*/) { refuse(); }

int gpu_count() { return 0; }

SystemInfo system_info() {
  SystemInfo info;
  info.no_gpu_reason = reason;
  info.compiler = "none";
  return info;
}

void check_host_pointer(const void* /*address*/, const char* /*name*/) {}

bool is_capturing(int /*device*/, Stream /*stream*/) { refuse(); }
void synchronize(int /*device*/, Stream /*stream*/) { refuse(); }

void* allocate(int /*device*/, std::size_t /*bytes*/) { refuse(); }

void release(int /*device*/, void* /*address*/) noexcept {}

void* borrow(int /*device*/, std::size_t /*bytes*/, Stream /*stream*/) { refuse(); }

void give_back(int /*device*/, void* /*address*/, Stream /*stream*/) noexcept {}

void copy(int /*device*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/,
          Stream /*stream*/) {
  refuse();
}

void upload(int /*device*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }

}  // namespace tilefft::cuda_backend
