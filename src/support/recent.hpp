// A small cache that forgets what was used longest ago. Threads may share it.
#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace tilefft {

template <class Key, class Value>
class Recent {
 public:
  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  std::optional<Value> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto entry = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const auto& other) { return other.first == key; });
    if (entry == entries_.end()) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, entry);
    return entry->second;
  }

  /// `make` runs without the lock, so two threads that miss together both call it.
  template <class Make>
  Value find_or_make(const Key& key, const Make& make) {
    if (std::optional<Value> found = find(key)) return *std::move(found);
    Value value = make();
    Entries evicted;  // Destroyed after the lock is released: that can wait for a GPU.
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(key, value);
    if (entries_.size() > capacity_) evicted.splice(evicted.end(), entries_, --entries_.end());
    return value;
  }

 private:
  using Entries = std::list<std::pair<Key, Value>>;

  std::size_t capacity_;
  std::mutex mutex_;
  Entries entries_;
};

}  // namespace tilefft
