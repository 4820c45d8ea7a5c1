// What a `cufftHandle` stands for. Any thread may use any handle: a mutex orders its calls.
#pragma once

#include <memory>
#include <mutex>

#include "compat/cufft/transform.hpp"
#include "tilefft/memory.hpp"

namespace tilefft::compat::cufft {

struct Handle {
  Settings settings;
  Stream stream = nullptr;
  std::optional<Transform> transform;
  Memory own_work_area;
  void* work_area = nullptr;
  std::mutex mutex;

  /// Throws if it is planned already, or not yet.
  Settings& unplanned();
  Transform& planned();

  /// Replaces any earlier transform, unless it throws. Returns the size of the work area.
  std::size_t plan(const Job& job, const Settings& chosen);
};

int create_handle();
void destroy_handle(int number);
std::shared_ptr<Handle> find_handle(int number);

template <class Body>
Status with_handle(const char* function, int number, const Body& body,
                   Status trouble = internal_error) noexcept {
  const auto locked = [&] {
    const std::shared_ptr<Handle> handle = find_handle(number);
    const std::lock_guard lock(handle->mutex);
    body(*handle);
  };
  return guarded(function, locked, trouble);
}

}  // namespace tilefft::compat::cufft
