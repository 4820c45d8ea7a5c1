// What a CUDA graph has captured may outlive every cache and every plan.
#pragma once

#include <memory>
#include <mutex>
#include <set>

namespace tilefft {

inline void keep_forever(std::shared_ptr<const void> captured) {
  static std::mutex mutex;
  static auto& kept = *new std::set<std::shared_ptr<const void>>;
  const std::lock_guard lock(mutex);
  kept.insert(std::move(captured));
}

}  // namespace tilefft
