// Host memory that other processes of a node can map. It is a file with no name, so it needs no
// room in /dev/shm and cannot outlive a crash.
#pragma once

#include <memory>
#include <string>

namespace tilefft {

/// The same for processes that may be able to map each other's pages.
std::string node_name();

/// How another process finds them.
struct PagesHandle {
  int process = 0;
  int descriptor = -1;
};

struct SharedPages {
  std::shared_ptr<char> data;
  PagesHandle handle;
};

/// They are reserved at once, near the calling thread. The handle serves while `data` lives.
SharedPages make_shared_pages(std::size_t bytes);
std::shared_ptr<char> map_shared_pages(const PagesHandle& handle, std::size_t bytes);

}  // namespace tilefft
