// Scratch for a run that was given none. Each thread keeps its last block, unless that is large,
// since fresh pages cost more than a transform. A callback that runs a plan finds the block taken.
#pragma once

#include <cstddef>
#include <memory>

namespace tilefft::cpu_backend {

class OwnScratch {
 public:
  explicit OwnScratch(std::size_t bytes);
  OwnScratch(const OwnScratch&) = delete;
  OwnScratch& operator=(const OwnScratch&) = delete;
  ~OwnScratch();

  char* data() const { return block_.data.get(); }

 private:
  struct Block {
    std::unique_ptr<char[]> data;
    std::size_t bytes = 0;
  };
  /// Null once the thread's objects are destroyed, which comes before static destructors.
  static Block* kept();

  Block block_;
};

}  // namespace tilefft::cpu_backend
