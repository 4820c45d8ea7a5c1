#include "gpu/cuda/gpu_executor.hpp"

#include "gpu/cuda/backend.hpp"

namespace tilefft::cuda_backend {

void GpuExecutor::run(PerBuffer<char*> buffers, Stream stream) const {
  const Gpu::Current current(gpu_);
  if (const GpuExecutor& fitted = fitted_to(buffers, stream); &fitted != this) {
    if (fitted.scratch_bytes() > scratch_bytes()) buffers[Buffer::scratch] = nullptr;
    return fitted.run(buffers, stream);
  }
  const Problem& job = problem();
  const bool captured = Gpu::is_capturing(stream);
  if (job.load.chain.touches_memory) {
    check_reachable(buffers, Buffer::input, job.input.lowest, job.input.end, captured);
    if (job.second)
      check_reachable(buffers, Buffer::second, job.second->lowest, job.second->end, captured);
  }
  if (job.store.chain.touches_memory)
    check_reachable(buffers, Buffer::output, job.output.lowest, job.output.end, captured);
  for (const LaneArray& array : job.lanes) {
    if (array.data != nullptr)
      gpu_.check_reachable(static_cast<const char*>(array.data), array.layout.lowest,
                           array.layout.end, array.name, captured);
  }

  const auto release = [&](void* scratch) { gpu_.give_back(scratch, stream); };
  std::unique_ptr<void, decltype(release)> borrowed(nullptr, release);
  if (buffers[Buffer::scratch] != nullptr) {
    check_reachable(buffers, Buffer::scratch, 0, static_cast<std::int64_t>(scratch_bytes()),
                    captured);
  } else if (scratch_bytes() > 0) {
    borrowed.reset(gpu_.borrow(scratch_bytes(), stream));
    buffers[Buffer::scratch] = static_cast<char*>(borrowed.get());
  }
  launch_all(buffers, stream, captured);
}

/// Asking the driver is most of what a run costs beyond its launches, so a pointer that passed last
/// time passes again.
void GpuExecutor::check_reachable(const PerBuffer<char*>& buffers, Buffer buffer,
                                  std::int64_t lowest, std::int64_t end, bool captured) const {
  if (passed_[buffer].load(std::memory_order_relaxed) == buffers[buffer]) return;
  gpu_.check_reachable(buffers[buffer], lowest, end, name_of(buffer), captured);
  passed_[buffer].store(buffers[buffer], std::memory_order_relaxed);
}

}  // namespace tilefft::cuda_backend
