// What the ranks of a distributed job need of CUDA, in terms that need no CUDA header. What these
// return is released with its last copy.
#pragma once

#include <array>
#include <memory>

#include "tilefft/view.hpp"

struct CUevent_st;

namespace tilefft::cuda_backend {

using Event = std::shared_ptr<CUevent_st>;
/// How another process of the node finds memory or an event.
using IpcHandle = std::array<char, 64>;

IpcHandle export_memory(int device, void* address);
std::shared_ptr<char> import_memory(int device, const IpcHandle& handle);
/// Host memory that kernels and copies can reach.
std::shared_ptr<char> allocate_pinned(int device, std::size_t bytes);

Event make_event(int device, bool is_exported);
IpcHandle export_event(int device, const Event& event);
Event import_event(int device, const IpcHandle& handle);
void record(int device, const Event& event, Stream stream);
void wait_for(int device, const Event& event, Stream stream);

/// Whether the stream's work is done.
bool is_idle(int device, Stream stream);
void finish_all_streams(int device) noexcept;

/// Rows of `run` bytes, in planes. A plane's stride is a multiple of its rows'.
struct Pitched {
  void* data;
  std::size_t row_stride;
  std::size_t plane_stride;
};
/// In the order of `stream`, by the copy engines. Pageable memory has been read when it returns.
void copy_planes(int device, const Pitched& from, const Pitched& to, std::size_t run,
                 std::size_t rows, std::size_t planes, Stream stream);

}  // namespace tilefft::cuda_backend
