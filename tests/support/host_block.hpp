// Runs a block's threads on the host, as fibers with a real barrier.
// Each thread runs alone until its next barrier. A missing barrier therefore always shows, in one
// of the two orders.
#pragma once

#include <functional>

namespace tilefft::testing {

class FiberScheduler;

class HostBlock {
 public:
  HostBlock(FiberScheduler& scheduler, int thread) : scheduler_(&scheduler), thread_(thread) {}

  int thread() const { return thread_; }
  void sync() const;

 private:
  FiberScheduler* scheduler_;
  int thread_;
};

enum class FiberOrder { rising, falling };

/// Returns the number of barriers. Throws if the threads do not all reach the same number.
int run_block(int threads, const std::function<void(const HostBlock&)>& body,
              FiberOrder order = FiberOrder::rising);

}  // namespace tilefft::testing
