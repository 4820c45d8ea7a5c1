// Bytes on a device, for programs that do not otherwise use CUDA.
#pragma once

#include <memory>
#include <optional>

#include "tilefft/plan.hpp"

namespace tilefft {

class Backend;

/// Uninitialised, and aligned to at least 64 bytes.
class TILEFFT_API Memory {
 public:
  Memory() = default;
  Memory(std::size_t bytes, Device device);
  /// On a GPU it comes from a pool and goes back in the order of `stream`, with no waiting.
  Memory(std::size_t bytes, Device device, Stream stream);

  void* data() const { return data_.get(); }
  std::size_t bytes() const { return data_ ? bytes_ : 0; }
  Device device() const { return data_.get_deleter().device; }

  /// Each copies all `bytes()`, after the work queued on the default stream, and then returns.
  void copy_from_host(const void* source);
  void copy_to_host(void* destination) const;

 private:
  struct TILEFFT_API Release {
    Device device;
    std::optional<Stream> stream;
    /// After a reset of the GPU the address may be someone else's, and is left alone.
    const Backend* backend;
    void operator()(void* address) const noexcept;
  };

  Memory(std::size_t bytes, const Release& release);

  std::unique_ptr<void, Release> data_{nullptr, Release{}};
  std::size_t bytes_ = 0;
};

/// Waits for the work queued on a GPU's `stream`. On the CPU there is none.
TILEFFT_API void synchronize(Device device, Stream stream = nullptr);

}  // namespace tilefft
