// One GPU: its primary context, which the CUDA runtime and every framework share, and its memory.
#pragma once

#include <mutex>

#include "gpu/cuda/driver.hpp"
#include "gpu/plan/hardware.hpp"
#include "runtime/backend.hpp"
#include "tilefft/system.hpp"

namespace tilefft::cuda_backend {

/// Needs no context, so it costs the GPU no memory.
GpuInfo describe_gpu(int index);

class Gpu final : public Backend {
 public:
  /// Opens the GPU on first use, and anew after each reset. No `Gpu` is ever destroyed.
  static const Gpu& get(int index);

  int index() const { return index_; }
  const Hardware& hardware() const { return hardware_; }
  int multiprocessors() const { return hardware_.size.multiprocessors; }

  std::unique_ptr<Executor> make_executor(const Problem& problem, bool paired) const override;
  void sum_directly(const DirectSum& sum, DType type, int workers, Stream stream) const override;
  bool can_finish(const Problem& problem) const override;
  void run_routine(const Routine& routine, Scalar compute, int workers,
                   Stream stream) const override;
  void check_reachable(const void* address, const Layout& layout, const char* name,
                       Stream stream) const override;
  /// On a GPU that has no pools, a release in the order of a stream waits for it.
  void* allocate(std::size_t bytes, std::optional<Stream> stream = {}) const override;
  void release(void* address, std::optional<Stream> stream = {}) const noexcept override;
  void copy(void* to, const void* from, std::size_t bytes, Stream stream) const override;
  void upload(void* to, const void* from, std::size_t bytes) const override;
  void synchronize(Stream stream) const override;
  bool is_recording(Stream stream) const override;
  const Peers* peers() const override { return peers_.get(); }

  /// Makes the context current for a scope. The members below need that. Throws after a reset.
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

  /// From the pool, and back to it in the order of `stream`.
  auto borrow(std::size_t bytes, Stream stream) const {
    const auto give_back = [this, stream](void* address) { release(address, stream); };
    return std::unique_ptr<void, decltype(give_back)>(allocate(bytes, stream), give_back);
  }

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
  CUcontext context_ = nullptr;
  /// A reset keeps the context's handle, and changes this.
  unsigned long long context_id_ = 0;
  CUstream uploads_ = nullptr;
  std::unique_ptr<Peers> peers_;
  mutable std::once_flag pool_made_;
  mutable CUmemoryPool pool_ = nullptr;
};

std::unique_ptr<Peers> make_peers(const Gpu& gpu);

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
