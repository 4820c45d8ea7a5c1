// Scratch for a run that was given none.
#pragma once

#include <cstddef>
#include <memory>
#include <thread>

namespace tilefft::cpu_backend {

class OwnScratch {
 public:
  explicit OwnScratch(std::size_t bytes);
  OwnScratch(const OwnScratch&) = delete;
  OwnScratch& operator=(const OwnScratch&) = delete;
  ~OwnScratch();

  char* data() const { return block_.data.get(); }

  struct Block {
    std::unique_ptr<char[]> data;
    std::size_t bytes = 0;
    std::thread::id user = std::this_thread::get_id();
  };

 private:
  Block block_;
};

}  // namespace tilefft::cpu_backend
