// A kernel on a GPU, with its table of twiddles. Plans share these through a bounded cache.
#pragma once

#include <memory>

#include "gpu/cuda/module.hpp"
#include "gpu/kernels/pass_kernel.hpp"
#include "planner/schedule.hpp"

namespace tilefft::cuda_backend {

class LoadedKernel {
 public:
  /// From memory, from disk or by compiling, whichever has it first.
  static std::shared_ptr<const LoadedKernel> get(const Gpu& gpu, const Problem& problem,
                                                 const PassKernel& kernel);

  /// Those that must be compiled are compiled in parallel.
  static std::vector<std::shared_ptr<const LoadedKernel>> get_each(
      const Gpu& gpu, const Problem& problem, const std::vector<PassKernel>& kernels);

  LoadedKernel(const Gpu& gpu, const PassKernel& kernel, const CompileRequest& request);

  const PassKernel& kernel() const { return kernel_; }
  std::size_t table_bytes() const { return std::size_t{4} * shared_bytes_; }

  /// The GPU must be current.
  void launch(const Problem& problem, const Launch& launch, CUstream stream) const;

 private:
  const Gpu& gpu_;
  PassKernel kernel_;
  unsigned threads_;
  unsigned shared_bytes_;
  Module module_;
  CUfunction function_;
  /// What follows it, in a pass that sums.
  CUfunction total_;
  /// It is freed first, which waits for the kernel's last launch.
  Table table_;
};

/// Puts them in the cache on disk, in parallel. Returns whether they are all there.
bool fill_cache_with(const Problem& problem, const std::vector<PassKernel>& kernels,
                     int architecture);

/// Throws if the pass has more lines than one launch can cover.
void check_grid(const Pass& pass, const PassKernel& kernel);

}  // namespace tilefft::cuda_backend
