#include "support/recent.hpp"

#include <pthread.h>

namespace tilefft {
namespace {

constinit std::mutex caches_mutex;
constinit Cache* newest_cache = nullptr;

[[maybe_unused]] const int forks_hold_the_lock = pthread_atfork(
    [] { caches_mutex.lock(); }, [] { caches_mutex.unlock(); }, [] { caches_mutex.unlock(); });

}  // namespace

Cache::Cache() {
  const auto held = lock();
  older_ = std::exchange(newest_cache, this);
}

std::unique_lock<std::mutex> Cache::lock() { return std::unique_lock(caches_mutex); }

void empty_caches() {
  auto held = Cache::lock();
  Cache* cache = newest_cache;
  held.unlock();
  for (; cache != nullptr; cache = cache->older_) cache->clear();
}

}  // namespace tilefft
