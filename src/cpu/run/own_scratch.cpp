#include "cpu/run/own_scratch.hpp"

#include <vector>

#include <fmt/format.h>

#include "support/host.hpp"
#include "support/recent.hpp"
#include "tilefft/error.hpp"

namespace tilefft::cpu_backend {

namespace {

/// Fresh pages cost more than a transform, so blocks wait here for their threads' next runs. They
/// take at most `most_bytes` together, however many threads there are.
class Spares final : public Cache {
 public:
  using Block = OwnScratch::Block;

  /// The one that this thread used last, which may still be in its cache, if that is large enough.
  Block take(std::size_t bytes) {
    const auto held = lock();
    const auto own = std::ranges::find(blocks_, std::this_thread::get_id(), &Block::user);
    if (own == blocks_.end()) return {};
    Block block = std::move(*own);
    blocks_.erase(own);
    bytes_ -= block.bytes;
    return block.bytes >= bytes ? std::move(block) : Block{};
  }

  void keep(Block block) noexcept try {
    if (block.bytes > most_bytes / 2) return;
    const auto held = lock();
    bytes_ += blocks_.emplace_back(std::move(block)).bytes;
    for (; bytes_ > most_bytes || blocks_.size() > most_blocks; blocks_.erase(blocks_.begin()))
      bytes_ -= blocks_.front().bytes;
  } catch (const std::bad_alloc&) {
    // It is freed instead.
  }

  void clear() override {
    const auto held = lock();
    blocks_.clear();
    bytes_ = 0;
  }

 private:
  static constexpr std::size_t most_bytes = 192 << 20;
  static constexpr std::size_t most_blocks = 256;

  std::vector<Block> blocks_;
  std::size_t bytes_ = 0;
};

Spares& spares = *new Spares;

}  // namespace

OwnScratch::OwnScratch(std::size_t bytes) try : block_(spares.take(bytes)) {
  if (block_.data) return;
  block_ = {with_room([&] { return std::make_unique_for_overwrite<char[]>(bytes); }), bytes};
  ask_for_huge_pages(data(), bytes);
} catch (const std::bad_alloc&) {
  throw OutOfMemory(
      fmt::format("scratch: cannot allocate {} bytes on the CPU. Free some memory.", bytes));
}

OwnScratch::~OwnScratch() { spares.keep(std::move(block_)); }

}  // namespace tilefft::cpu_backend
