// Runs a block's threads on the host, as fibers with a real barrier.
// Each thread runs alone until its next barrier. A missing barrier therefore always shows, in one
// of the two orders.
#pragma once

#include <functional>

namespace tilefft::testing {

class FiberScheduler;

class HostBlock {
 public:
  HostBlock(FiberScheduler& scheduler, int rank, int thread)
      : scheduler_(&scheduler), rank_(rank), thread_(thread) {}

  /// The block's place in its cluster.
  int rank() const { return rank_; }
  int thread() const { return thread_; }
  void sync() const;
  void cluster_sync() const;

 private:
  FiberScheduler* scheduler_;
  int rank_;
  int thread_;
};

enum class FiberOrder { rising, falling };

/// Runs `blocks` blocks as one cluster, each alone until its next cluster barrier. Returns the
/// number of barriers. Throws if the threads do not all reach the same ones.
int run_block(int threads, const std::function<void(const HostBlock&)>& body,
              FiberOrder order = FiberOrder::rising, int blocks = 1);

}  // namespace tilefft::testing
