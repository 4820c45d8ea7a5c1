#include "cpu/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace tilefft::cpu_backend {
namespace {

/// Waking a sleeping thread takes about this long, and the next pass usually comes sooner.
constexpr std::chrono::microseconds spin_time{50};

template <class Done>
void spin_until(const Done& done) {
  const auto end = std::chrono::steady_clock::now() + spin_time;
  while (!done() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

/// Never destroyed, and its threads are never joined, so that it does nothing at exit.
class Pool {
 public:
  bool try_run(int workers, std::int64_t count, Task task) {
    if (taken_.exchange(true, std::memory_order_acquire)) return false;
    std::unique_lock lock(mutex_);
    start_threads(workers - 1);
    task_ = task;
    count_ = count;
    // Several spans for each thread, since some threads start late or run slowly.
    grain_ = std::max<std::int64_t>(count / (std::int64_t{8} * workers), 1);
    next_ = 0;
    seats_ = workers - 1;
    ++job_;
    lock.unlock();
    posted_.notify_all();
    work(0);

    lock.lock();
    seats_ = 0;
    lock.unlock();
    spin_until([&] { return working_ == 0; });
    lock.lock();
    finished_.wait(lock, [&] { return working_ == 0; });
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    lock.unlock();
    taken_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  void start_threads(int wanted) try {
    for (; threads_ < wanted; ++threads_) std::thread([this] { serve(); }).detach();
  } catch (const std::exception&) {
    // The threads that there are take all the spans.
  }

  void serve() {
    for (std::uint64_t seen = 0;;) {
      spin_until([&] { return job_ != seen; });
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [&] { return job_ != seen; });
      seen = job_;
      if (seats_ == 0) continue;
      const int worker = seats_--;
      ++working_;
      lock.unlock();
      work(worker);
      lock.lock();
      if (--working_ == 0) finished_.notify_one();
    }
  }

  void work(int worker) try {
    for (std::int64_t first = 0; (first = next_.fetch_add(grain_)) < count_;)
      task_.call(task_.callable, worker, {first, std::min(first + grain_, count_)});
  } catch (...) {
    next_ = count_;
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }

  std::atomic<bool> taken_ = false;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finished_;
  int threads_ = 0;

  std::atomic<std::uint64_t> job_ = 0;
  Task task_{};
  std::int64_t count_ = 0;
  std::int64_t grain_ = 1;
  std::atomic<std::int64_t> next_ = 0;
  /// The workers' numbers that are still free, and the threads that hold one.
  int seats_ = 0;
  std::atomic<int> working_ = 0;
  std::exception_ptr failure_;
};

Pool& pool() {
  // A child has none of the threads, and their locks may be held, so it takes a new pool.
  static Pool* current = (pthread_atfork(nullptr, nullptr, [] { current = new Pool; }), new Pool);
  return *current;
}

}  // namespace

int usable_workers(int workers) {
  if (workers == 1) return 1;
  cpu_set_t allowed;
  const int cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : static_cast<int>(std::thread::hardware_concurrency());
  return std::max(workers < 0 ? cpus + 1 + workers : std::min(workers, cpus), 1);
}

void run_shared(int workers, std::int64_t count, Task task) {
  if (!pool().try_run(workers, count, task)) task.call(task.callable, 0, {0, count});
}

}  // namespace tilefft::cpu_backend
