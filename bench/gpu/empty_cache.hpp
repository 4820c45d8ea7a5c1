// Points the kernel cache at an empty folder for a scope.
#pragma once

#include <unistd.h>

#include <cstdlib>

#include "gpu/cuda/disk_cache.hpp"

namespace tilefft::bench {

class EmptyCache {
 public:
  EmptyCache() {
    std::filesystem::remove_all(folder_);
    setenv("TILEFFT_CACHE_DIR", folder_.c_str(), 1);
  }
  EmptyCache(const EmptyCache&) = delete;
  EmptyCache& operator=(const EmptyCache&) = delete;
  ~EmptyCache() {
    setenv("TILEFFT_CACHE_DIR", before_.c_str(), 1);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

 private:
  std::filesystem::path before_ = cuda_backend::cache_directory();
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("tilefft-bench-" + std::to_string(getpid()));
};

}  // namespace tilefft::bench
