// What every run on a GPU does around its launches: check the pointers, and find scratch.
#pragma once

#include <atomic>

#include "gpu/cuda/gpu.hpp"
#include "runtime/executor.hpp"

namespace tilefft::cuda_backend {

class GpuExecutor : public Executor {
 public:
  GpuExecutor(const Problem& problem, Schedule schedule, Gpu& gpu)
      : Executor(problem, std::move(schedule)), gpu_(gpu) {}

  void run(PerBuffer<char*> buffers, Stream stream) const final;

 protected:
  Gpu& gpu() const { return gpu_; }

  /// The executor whose kernels can run in the stream's part of the GPU.
  virtual const GpuExecutor& fitted_to(const PerBuffer<char*>& /*buffers*/,
                                       Stream /*stream*/) const {
    return *this;
  }

  /// The GPU is current. If the stream is being `captured`, all that the launches use must be kept.
  virtual void launch_all(const PerBuffer<char*>& buffers, Stream stream, bool captured) const = 0;

 private:
  void check_reachable(const PerBuffer<char*>& buffers, Buffer buffer, std::int64_t lowest,
                       std::int64_t end, bool captured) const;

  Gpu& gpu_;
  mutable PerBuffer<std::atomic<const char*>> passed_;
};

/// For a job that `runs_at_any_length`.
std::unique_ptr<Executor> make_any_length_executor(const Problem& problem, Gpu& gpu);

}  // namespace tilefft::cuda_backend
