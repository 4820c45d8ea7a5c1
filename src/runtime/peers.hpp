// What the ranks of a distributed job need of a GPU.
#pragma once

#include <array>
#include <memory>

#include "tilefft/view.hpp"

namespace tilefft {

using Event = std::shared_ptr<void>;
/// How another process of the node finds memory or an event.
using IpcHandle = std::array<char, 64>;

/// Rows, in planes. A plane's stride is a multiple of its rows'.
struct Pitched {
  void* data;
  std::size_t row_stride;
  std::size_t plane_stride;
};

/// What it returns is released with its last copy.
class Peers {
 public:
  virtual ~Peers() = default;

  virtual IpcHandle export_memory(void* address) const = 0;
  virtual std::shared_ptr<char> import_memory(const IpcHandle& handle) const = 0;
  /// Host memory that kernels and copies can reach.
  virtual std::shared_ptr<char> allocate_pinned(std::size_t bytes) const = 0;

  virtual Event make_event(bool is_exported) const = 0;
  virtual IpcHandle export_event(const Event& event) const = 0;
  virtual Event import_event(const IpcHandle& handle) const = 0;
  virtual void record(const Event& event, Stream stream) const = 0;
  virtual void wait_for(const Event& event, Stream stream) const = 0;

  /// Whether the stream's work is done.
  virtual bool is_idle(Stream stream) const = 0;
  virtual void finish_all_streams() const = 0;

  /// Rows of `run` bytes, in the order of `stream`, by the copy engines. Pageable memory has been
  /// read when it returns.
  virtual void copy_planes(const Pitched& from, const Pitched& to, std::size_t run,
                           std::size_t rows, std::size_t planes, Stream stream) const = 0;
};

}  // namespace tilefft
