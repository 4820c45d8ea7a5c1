// Threads that are started when first needed, and started afresh in the child of a fork.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tilefft {

struct Span {
  std::int64_t first;
  std::int64_t end;
};

/// The threads that `Options::workers` stands for: no more than the `usable_cpus`.
int usable_workers(int workers);

/// A reference to a callable, which unlike std::function never allocates.
struct Task {
  void (*call)(const void* callable, int worker, Span span);
  const void* callable;
};

void run_shared(int workers, std::int64_t count, Task task);

/// Calls `run(worker, span)` for spans that cover [0, count), and returns or throws when all are
/// done. The caller is worker 0, and works alone if the pool is busy with another's job.
template <class Run>
void share_out(int workers, std::int64_t count, const Run& run) {
  if (workers == 1 || count == 1) return run(0, Span{0, count});
  run_shared(workers, count,
             {[](const void* callable, int worker, Span span) {
                (*static_cast<const Run*>(callable))(worker, span);
              },
              &run});
}

/// The same for `items`, in spans of whole `grain`s.
template <class Run>
void share_items(int workers, Span items, std::int64_t grain, const Run& run) {
  if (workers == 1) return run(0, items);
  share_out(workers, (items.end - items.first + grain - 1) / grain, [&](int worker, Span span) {
    run(worker, Span{items.first + span.first * grain,
                     std::min(items.first + span.end * grain, items.end)});
  });
}

}  // namespace tilefft
