// A cubin on a GPU, and tables for its kernels.
#pragma once

#include <memory>

#include "gpu/cuda/compiler.hpp"
#include "gpu/cuda/gpu.hpp"

namespace tilefft::cuda_backend {

class Module {
 public:
  /// From disk if it is there and the driver takes it, and otherwise by compiling.
  Module(const Gpu& gpu, const CompileRequest& request);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  /// One that may be launched with so much shared memory.
  CUfunction kernel(const char* name, int shared_bytes) const;

 private:
  const Gpu& gpu_;
  CUmodule module_ = nullptr;
};

/// For the few kernels that serve every job. They are never unloaded.
const Module& lasting_module(const Gpu& gpu, const CompileRequest& request);

/// For a kernel that many plans share, from a bounded cache. Threads that ask at once compile it
/// once.
std::shared_ptr<const Module> shared_module(const Gpu& gpu, const CompileRequest& request);

/// Freeing it waits for the work that may be reading it.
using Table = std::shared_ptr<void>;

Table allocate_table(const Gpu& gpu, std::size_t bytes);

/// It is never empty, so freeing it always waits.
template <class Value>
Table upload_table(const Gpu& gpu, std::vector<Value> values);

void launch_kernel(CUfunction kernel, long_index blocks, unsigned threads, unsigned shared_bytes,
                   unsigned cluster, void* arguments, CUstream stream);

}  // namespace tilefft::cuda_backend
