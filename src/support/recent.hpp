// Caches that forget what was used longest ago. Each is bounded in entries and in bytes, threads
// may share it, and the child of a fork finds it whole.
//
// A few entries may pass the bound in bytes: the newest, and those that were dropped for their size
// and then asked for again. So a loop over some large jobs stops planning after its second round,
// while a walk through ever new ones keeps only the last.
#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <new>
#include <utility>

#include "tilefft/export.h"

namespace tilefft {

/// The bound on each cache of plans or tables.
inline constexpr std::size_t most_cached_bytes = 256 << 20;

/// Drops every entry of every cache.
void empty_caches();

/// Calls `allocate`, and if memory runs out, once more with the caches emptied.
template <class Allocate>
auto with_room(const Allocate& allocate) try {
  return allocate();
} catch (const std::bad_alloc&) {
  empty_caches();
  return allocate();
}

/// Make one with `new` and never destroy it: at exit a GPU's driver may have gone first.
/// It is exported for the Python module's cache.
class TILEFFT_API Cache {
 public:
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  virtual void clear() = 0;

 protected:
  Cache();
  ~Cache() = default;
  /// One for all caches, which a fork holds.
  static std::unique_lock<std::mutex> lock();

 private:
  friend void empty_caches();
  Cache* older_;
};

template <class Key, class Value>
class Recent final : public Cache {
 public:
  Recent(std::size_t most_entries, std::size_t most_bytes, std::size_t (*bytes_of)(const Value&))
      : most_entries_(most_entries), most_bytes_(most_bytes), bytes_of_(bytes_of) {}

  /// `make` runs without the lock, so two threads that miss together both call it.
  template <class Make>
  Value find_or_make(const Key& key, const Make& make) {
    // Entries are destroyed without the lock too: that can wait for a GPU.
    Entries dropped;
    auto held = lock();
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->value;
    }
    held.unlock();
    dropped.push_back({key, make()});
    held.lock();
    dropped.front().is_missed = too_large_.remove(key) > 0;
    entries_.splice(entries_.begin(), dropped);
    trim(dropped);
    return entries_.front().value;
  }

  void clear() override {
    Entries dropped;
    const auto held = lock();
    dropped.swap(entries_);
    too_large_.clear();
  }

 private:
  struct Entry {
    Key key;
    Value value;
    /// It was dropped for its size, and had to be made again.
    bool is_missed = false;
  };
  using Entries = std::list<Entry>;

  static constexpr std::size_t most_missed = 8;

  void trim(Entries& dropped) {
    std::size_t room = most_bytes_;
    std::size_t missed = 0;
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      const std::size_t bytes = bytes_of_(entry->value);
      if (bytes <= room) {
        room -= bytes;
      } else if (entry->is_missed && missed < most_missed) {
        ++missed;
      } else if (entry != entries_.begin()) {
        too_large_.push_back(entry->key);
        dropped.splice(dropped.end(), entries_, entry);
      }
    }
    while (too_large_.size() > most_missed) too_large_.pop_front();
    if (entries_.size() > most_entries_)
      dropped.splice(dropped.end(), entries_, std::prev(entries_.end()));
  }

  std::size_t most_entries_;
  std::size_t most_bytes_;
  std::size_t (*bytes_of_)(const Value&);
  Entries entries_;
  /// The last keys that were dropped for their size.
  std::list<Key> too_large_;
};

}  // namespace tilefft
