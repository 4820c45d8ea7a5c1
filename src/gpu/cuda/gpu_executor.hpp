// What every run on a GPU does around its launches: check the pointers, and find scratch.
#pragma once

#include <atomic>

#include "gpu/cuda/gpu.hpp"
#include "runtime/executor.hpp"

namespace tilefft::cuda_backend {

class GpuExecutor : public Executor {
 public:
  GpuExecutor(const Problem& problem, Schedule schedule, const Gpu& gpu)
      : Executor(problem, std::move(schedule)), gpu_(gpu) {}

  void run(RunArrays& arrays, Stream stream) const final;

 protected:
  const Gpu& gpu() const { return gpu_; }

  /// The executor whose kernels can run in the stream's part of the GPU.
  virtual const GpuExecutor& fitted_to(const RunArrays& /*arrays*/, Stream /*stream*/) const {
    return *this;
  }

  /// The GPU is current. If the stream is being `captured`, all that the launches use must be kept.
  virtual void launch_all(RunArrays& arrays, Stream stream, bool captured) const = 0;

 private:
  void check_reachable(const RunArrays& arrays, Buffer buffer, std::int64_t lowest,
                       std::int64_t end, bool captured) const;

  const Gpu& gpu_;
  mutable PerBuffer<std::atomic<const char*>> passed_;
};

}  // namespace tilefft::cuda_backend
