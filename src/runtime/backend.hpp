// All that the layers above know of a device.
#pragma once

#include <memory>
#include <optional>

#include "line/direct_sum.hpp"
#include "runtime/executor.hpp"
#include "runtime/peers.hpp"
#include "runtime/routine.hpp"

namespace tilefft {

/// None is ever destroyed. A GPU has another after each reset, so it belongs in a cache's key.
class Backend {
 public:
  virtual ~Backend() = default;

  /// `paired` says which alignment to prepare now. The other is prepared when a run first needs it.
  virtual std::unique_ptr<Executor> make_executor(const Problem& problem, bool paired) const = 0;

  /// All three arrays are of `type`.
  virtual void sum_directly(const DirectSum& sum, DType type, int workers, Stream stream) const = 0;

  /// Whether one pass can run the problem with its `finish`.
  virtual bool can_finish(const Problem& problem) const = 0;

  /// `compute` is the type of its arrays' real numbers.
  virtual void run_routine(const Routine& routine, Scalar compute, int workers,
                           Stream stream) const = 0;

  /// Throws if the device cannot reach the array, as far as it can tell.
  virtual void check_reachable(const void* address, const Layout& layout, const char* name,
                               Stream stream) const = 0;

  /// With a stream, memory comes from a pool and goes back in the order of that stream.
  virtual void* allocate(std::size_t bytes, std::optional<Stream> stream) const = 0;
  virtual void release(void* address, std::optional<Stream> stream) const noexcept = 0;

  /// Between the host and the device, either way. Waits for the stream, and for the copy.
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream) const = 0;
  /// To memory that no work is using. It waits for no stream of the caller's.
  virtual void upload(void* to, const void* from, std::size_t bytes) const = 0;

  virtual void synchronize(Stream stream) const = 0;
  /// Whether the stream's work is being recorded in a graph.
  virtual bool is_recording(Stream stream) const = 0;

  /// Null for the CPU.
  virtual const Peers* peers() const = 0;
};

}  // namespace tilefft
