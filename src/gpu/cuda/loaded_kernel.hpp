// A kernel on a GPU, with its table of twiddles.
#pragma once

#include <memory>

#include "gpu/cuda/module.hpp"

namespace tilefft::cuda_backend {

class LoadedKernel {
 public:
  /// From memory, from disk or by compiling, whichever has each first. They compile in parallel.
  static std::vector<std::shared_ptr<const LoadedKernel>> get_each(
      const Gpu& gpu, const Problem& problem, const std::vector<KernelChoice>& kernels);

  virtual ~LoadedKernel() = default;

  /// The GPU must be current.
  virtual void launch(const Problem& problem, const Launch& launch, CUstream stream) const = 0;
};

/// Puts them in the cache on disk, in parallel. Returns whether they are all there.
bool fill_cache_with(const Problem& problem, const std::vector<KernelChoice>& kernels,
                     int architecture);

/// Throws if there are more lines than one launch can cover.
void check_grid(Passes launch, const KernelChoice& choice);

}  // namespace tilefft::cuda_backend
