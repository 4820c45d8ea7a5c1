#include "gpu/cuda/gpu_executor.hpp"

namespace tilefft::cuda_backend {

void GpuExecutor::run(RunArrays& arrays, Stream stream) const {
  const Gpu::Current current(gpu_);
  if (const GpuExecutor& fitted = fitted_to(arrays, stream); &fitted != this) {
    if (fitted.scratch_bytes() > scratch_bytes()) arrays[Buffer::scratch] = nullptr;
    return fitted.run(arrays, stream);
  }
  const Problem& job = problem();
  const bool captured = Gpu::is_capturing(stream);
  if (job.load.chain.touches_memory) {
    check_reachable(arrays, Buffer::input, job.input.lowest, job.input.end, captured);
    if (job.second)
      check_reachable(arrays, Buffer::second, job.second->lowest, job.second->end, captured);
  }
  if (job.store.chain.touches_memory)
    check_reachable(arrays, Buffer::output, job.output.lowest, job.output.end, captured);
  for (int operand = 0; operand < Operand::count; ++operand) {
    const OperandArray& array = job.operands[operand];
    if (array.layout.elements > 0)
      gpu_.check_reachable(static_cast<const char*>(arrays.steps.operands[operand]),
                           array.layout.lowest, array.layout.end, array.name, captured);
  }
  char*& scratch = arrays[Buffer::scratch];
  if (scratch != nullptr)
    check_reachable(arrays, Buffer::scratch, 0, static_cast<std::int64_t>(scratch_bytes()),
                    captured);
  const auto borrowed = gpu_.borrow(scratch == nullptr ? scratch_bytes() : 0, stream);
  if (borrowed) scratch = static_cast<char*>(borrowed.get());
  launch_all(arrays, stream, captured);
}

/// Asking the driver is most of what a run costs beyond its launches, so a pointer that passed last
/// time passes again.
void GpuExecutor::check_reachable(const RunArrays& arrays, Buffer buffer, std::int64_t lowest,
                                  std::int64_t end, bool captured) const {
  if (passed_[buffer].load(std::memory_order_relaxed) == arrays[buffer]) return;
  gpu_.check_reachable(arrays[buffer], lowest, end, name_of(buffer), captured);
  passed_[buffer].store(arrays[buffer], std::memory_order_relaxed);
}

}  // namespace tilefft::cuda_backend
