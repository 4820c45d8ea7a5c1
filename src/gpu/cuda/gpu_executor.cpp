#include "gpu/cuda/gpu_executor.hpp"

#include "gpu/cuda/backend.hpp"

namespace tilefft::cuda_backend {

void GpuExecutor::run(PerBuffer<char*> buffers, Stream stream) const {
  const Gpu::Current current(gpu_);
  const Problem& job = problem();
  if (job.load.chain.touches_memory) {
    check_reachable(buffers, Buffer::input, job.input.lowest, job.input.end);
    if (job.second) check_reachable(buffers, Buffer::second, job.second->lowest, job.second->end);
  }
  if (job.store.chain.touches_memory)
    check_reachable(buffers, Buffer::output, job.output.lowest, job.output.end);
  for (const LaneArray& array : job.lanes) {
    if (array.data != nullptr)
      gpu_.check_reachable(static_cast<const char*>(array.data), array.layout.lowest,
                           array.layout.end, array.name);
  }

  const auto release = [&](void* scratch) { Gpu::give_back(scratch, stream); };
  std::unique_ptr<void, decltype(release)> borrowed(nullptr, release);
  if (buffers[Buffer::scratch] != nullptr) {
    check_reachable(buffers, Buffer::scratch, 0, static_cast<std::int64_t>(scratch_bytes()));
  } else if (scratch_bytes() > 0) {
    borrowed.reset(gpu_.borrow(scratch_bytes(), stream));
    buffers[Buffer::scratch] = static_cast<char*>(borrowed.get());
  }
  launch_all(buffers, stream, Gpu::is_capturing(stream));
}

/// Asking the driver is most of what a run costs beyond its launches, so a pointer that passed last
/// time passes again.
void GpuExecutor::check_reachable(const PerBuffer<char*>& buffers, Buffer buffer,
                                  std::int64_t lowest, std::int64_t end) const {
  if (passed_[buffer].load(std::memory_order_relaxed) == buffers[buffer]) return;
  gpu_.check_reachable(buffers[buffer], lowest, end, name_of(buffer));
  passed_[buffer].store(buffers[buffer], std::memory_order_relaxed);
}

}  // namespace tilefft::cuda_backend
