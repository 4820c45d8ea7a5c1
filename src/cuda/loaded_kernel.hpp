// A kernel on a GPU, with its table of twiddles. Plans share these through a bounded cache.
#pragma once

#include <atomic>
#include <memory>

#include "cuda/compiler.hpp"
#include "cuda/gpu.hpp"
#include "planner/line_kernel.hpp"
#include "planner/schedule.hpp"

namespace tilefft::cuda_backend {

class LoadedKernel : public std::enable_shared_from_this<LoadedKernel> {
 public:
  /// From memory, from disk or by compiling, whichever has it first.
  static std::shared_ptr<const LoadedKernel> get(const Gpu& gpu, const Problem& problem,
                                                 const PassKernel& kernel);

  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;
  ~LoadedKernel();

  const PassKernel& kernel() const { return kernel_; }

  /// The GPU must be current.
  void launch(const Problem& problem, const Launch& launch, CUstream stream) const;

  /// For a kernel captured in a graph, which may outlive every plan.
  void keep_forever() const;

 private:
  LoadedKernel(const Gpu& gpu, const PassKernel& kernel);
  void load(const CompileRequest& request);

  const Gpu& gpu_;
  PassKernel kernel_;
  unsigned threads_;
  unsigned shared_bytes_;
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
  /// What follows it, in a pass that sums.
  CUfunction total_ = nullptr;
  void* table_ = nullptr;
  mutable std::atomic_flag kept_;
  mutable std::shared_ptr<const LoadedKernel> self_;
};

/// Throws if the pass has more lines than one launch can cover.
void check_grid(const Pass& pass, const PassKernel& kernel);

}  // namespace tilefft::cuda_backend
