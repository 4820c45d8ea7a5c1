// One GPU: its primary context, which the CUDA runtime and every framework share, and its memory.
#pragma once

#include <mutex>

#include "gpu/cuda/driver.hpp"
#include "gpu/plan/hardware.hpp"
#include "tilefft/system.hpp"

namespace tilefft::cuda_backend {

/// Needs no context, so it costs the GPU no memory.
GpuInfo describe_gpu(int index);

class Gpu {
 public:
  /// Opens the GPU on first use, and anew after each reset. No `Gpu` is ever destroyed.
  static Gpu& get(int index);

  int index() const { return index_; }
  const Hardware& hardware() const { return hardware_; }
  int multiprocessors() const { return multiprocessors_; }

  /// Makes the context current for a scope. The other members need that. Throws after a reset.
  class Current {
   public:
    explicit Current(const Gpu& gpu);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    bool pushed_ = false;
  };

  /// Also lets this thread allocate, load and free while it captures a stream into a graph.
  class Setup {
   public:
    explicit Setup(const Gpu& gpu);
    Setup(const Setup&) = delete;
    Setup& operator=(const Setup&) = delete;
    ~Setup();

   private:
    Current current_;
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  };

  /// Throws unless kernels on this GPU can reach the bytes [lowest, end) from `address`, in a
  /// stream that may be being `captured`.
  void check_reachable(const char* address, std::int64_t lowest, std::int64_t end,
                       std::string_view name, bool captured) const;

  CUcontext context() const { return context_; }

  /// A stream that waits for none of the caller's.
  CUstream uploads() const { return uploads_; }

  /// Both are stream-ordered. On a GPU that has no pools, `give_back` waits for the stream.
  void* borrow(std::size_t bytes, CUstream stream) const;
  void give_back(void* address, CUstream stream) const noexcept;

  /// If `attempt` runs out of memory, frees what tilefft keeps for later and calls it once more.
  CUresult with_room(const auto& attempt) const {
    const CUresult result = attempt();
    if (result != CUDA_ERROR_OUT_OF_MEMORY) return result;
    free_unused();
    return attempt();
  }

  static bool is_capturing(CUstream stream);

 private:
  explicit Gpu(int index);
  bool was_reset() const;
  /// Null if the GPU has none.
  CUmemoryPool pool() const;
  void free_unused() const;

  int index_;
  Hardware hardware_;
  int multiprocessors_;
  CUcontext context_ = nullptr;
  /// A reset keeps the context's handle, and changes this.
  unsigned long long context_id_ = 0;
  CUstream uploads_ = nullptr;
  mutable std::once_flag pool_made_;
  mutable CUmemoryPool pool_ = nullptr;
};

/// For destructors. If the context is gone, so is all that was in it.
template <class Scope = Gpu::Setup>
void clean_up(const Gpu& gpu, const auto& body) noexcept {
  try {
    const Scope scope(gpu);
    body();
  } catch (const Error&) {
  }
}

inline CUdeviceptr device_pointer(const void* address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

}  // namespace tilefft::cuda_backend
