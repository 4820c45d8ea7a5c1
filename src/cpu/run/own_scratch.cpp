#include "cpu/run/own_scratch.hpp"

#include <utility>

#include <fmt/format.h>

#include "support/huge_pages.hpp"
#include "tilefft/error.hpp"

namespace tilefft::cpu_backend {

OwnScratch::Block* OwnScratch::kept() {
  thread_local bool has_ended = false;
  if (has_ended) return nullptr;
  thread_local struct Keeper {
    Block block;
    ~Keeper() { has_ended = true; }
  } keeper;
  return &keeper.block;
}

OwnScratch::OwnScratch(std::size_t bytes) {
  if (Block* last = kept()) block_ = std::exchange(*last, {});
  if (block_.bytes >= bytes) return;
  block_ = {};
  block_ = {std::unique_ptr<char[]>(new (std::nothrow) char[bytes]), bytes};
  if (!block_.data) {
    throw OutOfMemory(
        fmt::format("scratch: cannot allocate {} bytes on the CPU. Free some memory.", bytes));
  }
  ask_for_huge_pages(data(), bytes);
}

OwnScratch::~OwnScratch() {
  constexpr std::size_t most_kept = 96 << 20;
  if (Block* last = kept(); last != nullptr && block_.bytes <= most_kept) *last = std::move(block_);
}

}  // namespace tilefft::cpu_backend
