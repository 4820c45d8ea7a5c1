// Symmetric memory: blocks that have one size on every rank, and that the ranks of a node map.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "distributed/ranks.hpp"
#include "tilefft/view.hpp"

namespace tilefft::distributed {

/// GPU memory that this rank has let go, by block. CUDA forbids freeing it while a peer maps it.
struct Retired {
  /// What is left then stays until the process ends, since no rank can ask the others any more.
  ~Retired();

  std::mutex mutex;
  std::map<std::int64_t, std::shared_ptr<char>> memory;
};

class Block {
 public:
  Block(std::int64_t number, std::size_t size, Device where, std::shared_ptr<Retired> retired)
      : id(number), bytes(size), device(where), retired_(std::move(retired)) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  /// The same on every rank.
  std::int64_t id;
  std::size_t bytes;
  Device device;
  std::shared_ptr<char> own;
  /// By rank, and null for those that are not mapped.
  std::vector<std::shared_ptr<char>> peers;

 private:
  std::shared_ptr<Retired> retired_;
};

class Heap {
 public:
  explicit Heap(const Ranks& ranks) : ranks_(ranks) {}

  /// Whether neighbours map each other's blocks on that kind of device. The first call tries it.
  bool is_mapped(Device device);

  /// The ranks have agreed on `bytes`.
  std::shared_ptr<Block> allocate(std::size_t bytes, Device device);
  /// Plans run one at a time, so they share these if they are large enough. `index` is 0 or 1.
  std::shared_ptr<Block> workspace(int index, std::size_t bytes, Device device);
  void release_unused();

  /// These two are local. The block that holds the address, or null.
  std::shared_ptr<Block> find(const void* address) const;
  void check_device(Device device) const;

 private:
  std::shared_ptr<Block> make_block(std::size_t bytes, Device device, bool maps);

  const Ranks& ranks_;
  std::int64_t made_ = 0;
  std::optional<int> gpu_;
  std::map<Device::Type, bool> is_mapped_;
  std::map<const char*, std::weak_ptr<Block>> blocks_;
  std::map<std::pair<Device::Type, int>, std::weak_ptr<Block>> workspaces_;
  std::shared_ptr<Retired> retired_ = std::make_shared<Retired>();
};

/// Ordinary memory, in huge pages where the system grants them.
std::shared_ptr<char> allocate_private(std::size_t bytes, Device device);

void finish_all_streams(Device device) noexcept;

}  // namespace tilefft::distributed
