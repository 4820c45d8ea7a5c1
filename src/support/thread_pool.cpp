#include "support/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>
#include "support/affinity.hpp"
#include "support/interrupt.hpp"
#include "tilefft/system.hpp"

namespace tilefft {
namespace {

constexpr std::size_t thread_gap = 64;  // a cache line

/// Waking a sleeping thread takes about this long, and the next pass usually comes sooner.
constexpr std::chrono::microseconds spin_time{200};

void pause_briefly() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Where one thread waits. While it spins, neither side takes a lock or calls the system.
class Bell {
 public:
  /// Returns whether it is `done`. It sleeps no longer than `patience`.
  template <class Done>
  bool wait_until(const Done& done, std::chrono::milliseconds patience) {
    constexpr int spins_between_yields = 256;
    const auto end = std::chrono::steady_clock::now() + spin_time;
    do {
      for (int spin = 0; spin < spins_between_yields; ++spin, pause_briefly()) {
        if (done()) return true;
      }
      std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < end);
    std::unique_lock lock(mutex_);
    is_asleep_ = true;
    const bool is_done = rung_.wait_for(lock, patience, done);
    is_asleep_ = false;
    return is_done;
  }

  /// After a change to the atomics that `done` reads.
  void ring() {
    if (!is_asleep_) return;
    const std::lock_guard lock(mutex_);
    rung_.notify_one();
  }

 private:
  std::atomic<bool> is_asleep_ = false;
  std::mutex mutex_;
  std::condition_variable rung_;
};

/// Each worker starts on the same part of every job, which may still be in its cache, and then
/// helps with the others' parts. So a thread that comes late, or never, holds up nothing.
///
/// Never destroyed, and its threads are never joined, so that it does nothing at exit.
class Pool {
 public:
  static Pool* current;

  bool try_run(int workers, std::int64_t count, Task task) {
    if (taken_.exchange(true, std::memory_order_acquire)) return false;
    add_seats(workers);
    task_ = task;
    workers_ = static_cast<int>(std::min<std::int64_t>({workers, count, std::ssize(seats_)}));
    grain_ = std::max<std::int64_t>(count / (std::int64_t{4} * workers_), 1);
    for (int i = 0; i < workers_; ++i) {
      seats_[i].next.store(count * i / workers_, std::memory_order_relaxed);
      seats_[i].end = count * (i + 1) / workers_;
    }
    present_ += open;
    attempt([&] { work(0); });
    present_ -= open;
    while (!caller_.wait_until([&] { return present_ == 0; }, InterruptScope::period))
      attempt(poll_for_interrupt);
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    has_failed_.store(false, std::memory_order_relaxed);
    taken_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  struct Seat {
    alignas(thread_gap) std::atomic<bool> is_called = false;
    Bell bell;
    /// What is left of its part.
    alignas(thread_gap) std::atomic<std::int64_t> next = 0;
    std::int64_t end = 0;
  };
  static constexpr int open = 1 << 30;

  void add_seats(int wanted) {
    for (int worker = static_cast<int>(seats_.size()); worker < wanted; ++worker) {
      try {
        const cpu_set_t cpus = usable_cpus();
        std::thread thread([this, worker, &seat = seats_.emplace_back()] { serve(worker, seat); });
        pthread_setaffinity_np(thread.native_handle(), sizeof(cpus), &cpus);
        thread.detach();
      } catch (const std::exception&) {
        // The threads that there are take all the parts.
        if (std::ssize(seats_) > worker) seats_.pop_back();
        return;
      }
    }
  }

  void serve(int worker, Seat& seat) {
    const InterruptScope scope([] {
      if (current->has_failed_) throw Error("another thread has failed");
    });
    for (;;) {
      if (!seat.bell.wait_until([&] { return seat.is_called.load(); }, std::chrono::hours{24}))
        continue;
      seat.is_called = false;
      if (present_++ >= open && worker < workers_) attempt([&] { work(worker); });
      if (--present_ == 0) caller_.ring();
    }
  }

  void work(int worker) {
    // Each calls a few more, so that the caller does not wake them all.
    constexpr int helpers = 4;
    for (int i = helpers * worker + 1; i <= helpers * (worker + 1) && i < workers_; ++i) {
      seats_[i].is_called = true;
      seats_[i].bell.ring();
    }
    for (int i = 0; i < workers_; ++i) {
      Seat& seat = seats_[(worker + i) % workers_];
      while (seat.next.load(std::memory_order_relaxed) < seat.end && !has_failed_) {
        const std::int64_t first = seat.next.fetch_add(grain_, std::memory_order_relaxed);
        if (first < seat.end)
          task_.call(task_.callable, worker, {first, std::min(first + grain_, seat.end)});
      }
    }
  }

  /// The first exception is the job's.
  template <class Body>
  void attempt(const Body& body) try {
    body();
  } catch (...) {
    if (!has_failed_.exchange(true)) failure_ = std::current_exception();
  }

  std::atomic<bool> taken_ = false;
  /// The threads at the job, plus `open` while more may join. Only those that joined read the job.
  alignas(thread_gap) std::atomic<int> present_ = 0;
  Bell caller_;

  /// The first is the caller's.
  alignas(thread_gap) std::deque<Seat> seats_ = std::deque<Seat>(1);
  Task task_{};
  int workers_ = 1;
  std::int64_t grain_ = 1;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

// A child has none of the threads, and their locks may be held, so it takes a new pool.
Pool* Pool::current = (pthread_atfork(nullptr, nullptr, [] { current = new Pool; }), new Pool);

}  // namespace

int usable_workers(int workers) {
  if (workers == 1) return 1;
  const cpu_set_t usable = usable_cpus();
  int cpus = CPU_COUNT(&usable);
  if (cpus == 0) cpus = static_cast<int>(std::thread::hardware_concurrency());
  return std::max(workers < 0 ? cpus + 1 + workers : std::min(workers, cpus), 1);
}

void run_shared(int workers, std::int64_t count, Task task) {
  if (!Pool::current->try_run(workers, count, task)) task.call(task.callable, 0, {0, count});
}

}  // namespace tilefft
