// Plays a relay's tickets as a GPU may, one whole block at a time.
#pragma once

#include <functional>
#include <vector>

#include <gtest/gtest.h>

#include "gpu/plan/relay_kernel.hpp"

namespace tilefft::testing {

/// Up to `resident` blocks hold tickets at once. The latest whose gate is open always goes first,
/// so a block runs as early as the counters let it.
inline void play_relay(const RelayOrder& order, int pass_count, std::size_t resident,
                       const std::function<void(const RelayTask&)>& run) {
  std::vector<unsigned> counters(RelayOrder::counter_count(order.ring, pass_count));
  const auto is_open = [&](const RelayTask& task) {
    const RelayGate gate = order.gate_of(task, pass_count);
    return counters.at(gate.counter) >= gate.count;
  };
  std::vector<RelayTask> waiting;
  for (unsigned ticket = 0;;) {
    while (waiting.size() < resident && ticket < ticket_count(order, pass_count)) {
      if (const RelayTask task = order.task_of(ticket++, pass_count); task.pass >= 0)
        waiting.push_back(task);
    }
    if (waiting.empty()) return;
    const auto next = std::find_if(waiting.rbegin(), waiting.rend(), is_open);
    ASSERT_NE(next, waiting.rend()) << "every resident block waits, before ticket " << ticket;
    run(*next);
    if (order.is_awaited(*next, pass_count))
      ++counters.at(order.counter_of(next->pass, next->slice));
    waiting.erase(next.base() - 1);
  }
}

}  // namespace tilefft::testing
