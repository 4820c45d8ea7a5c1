#include "distributed/heap.hpp"

#include <fmt/format.h>

#include "api/devices.hpp"
#include "support/host.hpp"
#include "support/shared_pages.hpp"
#include "tilefft/memory.hpp"

namespace tilefft::distributed {
namespace {

struct BlockHandle {
  PagesHandle pages;
  IpcHandle gpu{};
};

/// CUDA shares memory in units of this, and puts smaller allocations together in one.
constexpr std::size_t gpu_page = 2 << 20;

void keep_for_good(std::map<std::int64_t, std::shared_ptr<char>>& memory) {
  static std::mutex mutex;
  static auto& kept = *new std::multimap<std::int64_t, std::shared_ptr<char>>;
  const std::lock_guard lock(mutex);
  kept.merge(memory);
}

}  // namespace

std::shared_ptr<char> allocate_private(std::size_t bytes, Device device) {
  const auto memory = std::make_shared<Memory>(bytes, device);
  char* const data = static_cast<char*>(memory->data());
  if (device == cpu()) ask_for_huge_pages(data, bytes);
  return {memory, data};
}

void finish_all_streams(Device device) noexcept try {
  if (device != cpu()) backend_of(device).peers()->finish_all_streams();
} catch (const Error&) {
  // At exit the driver may have gone first.
}

Retired::~Retired() { keep_for_good(memory); }

Block::~Block() {
  if (device == cpu() || peers.empty()) return;
  finish_all_streams(device);
  peers.clear();
  const std::lock_guard lock(retired_->mutex);
  retired_->memory.emplace(id, std::move(own));
}

void Heap::check_device(Device device) const {
  if (device == cpu() || gpu_.value_or(device.index) == device.index) return;
  throw InvalidArgument(
      fmt::format("device: it is cuda:{}, but this group has used cuda:{}. Make a group for each "
                  "GPU of a rank.",
                  device.index, *gpu_));
}

bool Heap::is_mapped(Device device) {
  if (const auto known = is_mapped_.find(device.type); known != is_mapped_.end())
    return known->second;
  // A missing GPU is an error, and no reason to send messages.
  ranks_.together([&] { allocate_private(1, device); });
  if (device != cpu()) gpu_ = device.index;
  bool works = ranks_.node_count() < ranks_.size();
  try {
    if (works) make_block(1, device, true);
  } catch (const Error&) {
    works = false;
  }
  return is_mapped_[device.type] = works;
}

std::shared_ptr<Block> Heap::make_block(std::size_t bytes, Device device, bool maps) {
  auto block = std::make_shared<Block>(++made_, bytes, device, retired_);
  const bool shares = maps && ranks_.has_neighbours();
  const std::size_t size = std::max(bytes, shares && device != cpu() ? gpu_page : 1);
  BlockHandle handle;
  ranks_.together([&] {
    if (shares && device == cpu()) {
      const SharedPages pages = make_shared_pages(size);
      block->own = pages.data;
      handle.pages = pages.handle;
      return;
    }
    block->own = allocate_private(size, device);
    if (shares) handle.gpu = backend_of(device).peers()->export_memory(block->own.get());
  });
  if (!maps) return block;
  const std::vector<BlockHandle> handles = ranks_.gather(handle);
  block->peers.resize(ranks_.size());
  ranks_.together([&] {
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      if (!ranks_.is_neighbour(rank)) continue;
      block->peers[rank] = device == cpu()
                               ? map_shared_pages(handles[rank].pages, size)
                               : backend_of(device).peers()->import_memory(handles[rank].gpu);
    }
  });
  return block;
}

std::shared_ptr<Block> Heap::allocate(std::size_t bytes, Device device) {
  const bool maps = is_mapped(device);
  release_unused();
  std::shared_ptr<Block> block = make_block(bytes, device, maps);
  blocks_[block->own.get()] = block;
  return block;
}

std::shared_ptr<Block> Heap::workspace(int index, std::size_t bytes, Device device) {
  std::weak_ptr<Block>& last = workspaces_[{device.type, index}];
  std::shared_ptr<Block> block = last.lock();
  // Ranks let go of their plans at their own pace.
  if (ranks_.maximum(block && block->bytes >= bytes ? 0 : 1) != 0)
    last = block = allocate(bytes, device);
  return block;
}

void Heap::release_unused() {
  std::erase_if(blocks_, [](const auto& entry) { return entry.second.expired(); });
  if (!gpu_) return;
  std::string own = " ";
  {
    const std::lock_guard lock(retired_->mutex);
    for (const auto& [id, memory] : retired_->memory) own += fmt::format("{} ", id);
  }
  const std::vector<std::string> lists = ranks_.gather_texts(own);
  const std::lock_guard lock(retired_->mutex);
  std::erase_if(retired_->memory, [&](const auto& entry) {
    const std::string word = fmt::format(" {} ", entry.first);
    return std::ranges::all_of(
        lists, [&](const std::string& list) { return list.find(word) != list.npos; });
  });
}

std::shared_ptr<Block> Heap::find(const void* address) const {
  const auto* byte = static_cast<const char*>(address);
  for (auto entry = std::make_reverse_iterator(blocks_.upper_bound(byte)); entry != blocks_.rend();
       ++entry) {
    const std::shared_ptr<Block> block = entry->second.lock();
    if (block)
      return byte < entry->first + std::max<std::size_t>(block->bytes, 1) ? block : nullptr;
  }
  return nullptr;
}

}  // namespace tilefft::distributed
