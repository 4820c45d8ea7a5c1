// Caches that forget what was used longest ago. Each is bounded in entries and in bytes, threads
// may share it, and the child of a fork finds it whole.
#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <new>
#include <utility>

namespace tilefft {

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
class Cache {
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
  /// The newest entry stays whatever its size, so that repeating a call never makes it again.
  Recent(std::size_t most_entries, std::size_t most_bytes, std::size_t (*bytes_of)(const Value&))
      : most_entries_(most_entries), most_bytes_(most_bytes), bytes_of_(bytes_of) {}

  /// `make` runs without the lock, so two threads that miss together both call it.
  template <class Make>
  Value find_or_make(const Key& key, const Make& make) {
    // Entries are destroyed without the lock too: that can wait for a GPU.
    Entries dropped;
    auto held = lock();
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->second;
    }
    held.unlock();
    dropped.emplace_back(key, make());
    held.lock();
    entries_.splice(entries_.begin(), dropped);
    auto end = std::next(entries_.begin());
    std::size_t bytes = bytes_of_(entries_.front().second);
    for (std::size_t count = 1; count < most_entries_ && end != entries_.end(); ++count, ++end) {
      bytes += bytes_of_(end->second);
      if (bytes > most_bytes_) break;
    }
    dropped.splice(dropped.end(), entries_, end, entries_.end());
    return entries_.front().second;
  }

  void clear() override {
    Entries dropped;
    const auto held = lock();
    dropped.swap(entries_);
  }

 private:
  using Entry = std::pair<Key, Value>;
  using Entries = std::list<Entry>;

  std::size_t most_entries_;
  std::size_t most_bytes_;
  std::size_t (*bytes_of_)(const Value&);
  Entries entries_;
};

}  // namespace tilefft
