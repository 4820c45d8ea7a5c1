// The kernel of a relay, and the order that it is launched with.
//
// Its passes share a size of block and a budget of registers and shared memory. So their kernels
// are chosen together, from those that each would consider alone.
#pragma once

#include <string>
#include <vector>

#include "gpu/kernels/relay_order.hpp"
#include "gpu/plan/launch_cost.hpp"

namespace tilefft {

struct RelayKernel {
  std::vector<PassKernel> passes;
  Demand demand;
  /// Of a block of each pass, by the model.
  std::vector<double> lives{};

  int thread_count() const;
  int shared_bytes() const;
};

/// What a pass could run in a relay, the best alone first.
Ranking relay_candidates(const Pass& pass, const Hardware& hardware);

/// Up to `count` kernels, the cheapest first, each with a budget of its own. `candidates` has those
/// of each pass. As for a single pass, the choice depends on the architecture alone.
std::vector<RelayKernel> rank_relays(Passes passes, std::span<const Ranking> candidates,
                                     const Hardware& hardware, std::size_t count);
std::vector<RelayKernel> rank_relays(Passes passes, const Hardware& hardware, std::size_t count);

/// Without its counters and direction.
RelayOrder order_of(Passes passes, const RelayKernel& kernel);

long_index ticket_count(const RelayOrder& order, int pass_count);

std::string describe(const RelayKernel& kernel, std::size_t pass);

}  // namespace tilefft
