// The CUDA back end of a build for the CPU alone.
#include "gpu/cuda/backend.hpp"
#include "gpu/cuda/peers.hpp"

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
int current_gpu() { refuse(); }

SystemInfo system_info() {
  SystemInfo info;
  info.no_gpu_reason = reason;
  info.compiler = "none";
  return info;
}

void check_host_pointer(const void* /*address*/, const char* /*name*/) {}

bool is_capturing(int /*device*/, Stream /*stream*/) { refuse(); }
void synchronize(int /*device*/, Stream /*stream*/) { refuse(); }

Gpu* gpu_of(Device device) {
  if (device.type == Device::Type::cpu) return nullptr;
  refuse();
}

void* allocate(const Gpu& /*gpu*/, std::size_t /*bytes*/) { refuse(); }

void release(const Gpu& /*gpu*/, void* /*address*/) noexcept {}

void* borrow(Gpu& /*gpu*/, std::size_t /*bytes*/, Stream /*stream*/) { refuse(); }

void give_back(const Gpu& /*gpu*/, void* /*address*/, Stream /*stream*/) noexcept {}

void copy(int /*device*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/,
          Stream /*stream*/) {
  refuse();
}

void upload(int /*device*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }

IpcHandle export_memory(int /*device*/, void* /*address*/) { refuse(); }
std::shared_ptr<char> import_memory(int /*device*/, const IpcHandle& /*handle*/) { refuse(); }
std::shared_ptr<char> allocate_pinned(int /*device*/, std::size_t /*bytes*/) { refuse(); }

Event make_event(int /*device*/, bool /*is_exported*/) { refuse(); }
IpcHandle export_event(int /*device*/, const Event& /*event*/) { refuse(); }
Event import_event(int /*device*/, const IpcHandle& /*handle*/) { refuse(); }
void record(int /*device*/, const Event& /*event*/, Stream /*stream*/) { refuse(); }
void wait_for(int /*device*/, const Event& /*event*/, Stream /*stream*/) { refuse(); }

bool is_idle(int /*device*/, Stream /*stream*/) { refuse(); }
void finish_all_streams(int /*device*/) noexcept {}

void copy_planes(int /*device*/, const Pitched& /*from*/, const Pitched& /*to*/,
                 std::size_t /*run*/, std::size_t /*rows*/, std::size_t /*planes*/,
                 Stream /*stream*/) {
  refuse();
}

}  // namespace tilefft::cuda_backend
