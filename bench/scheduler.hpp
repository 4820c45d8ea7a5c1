// Runs tasks in several processes, which prepare together and are timed one by one.
//
// Compiling takes far longer than timing. So as many tasks start as there are workers and memory
// for, and when the last has asked for its turn, each gets the machine to itself. No new task
// starts while one is waiting.
//
// A task that a peer breaks runs again without that peer. One that runs out of memory runs again
// with more, and at last alone, before anyone is blamed.
#pragma once

#include <vector>

#include "task.hpp"

namespace tilefft::bench {

struct Limits {
  int jobs = 1;
  /// Of the device, for all tasks together.
  std::size_t bytes = 0;
  /// How long a library that a task has entered may take to return.
  double patience_seconds = 60;
};

/// Calls `publish` with all rows so far, in the tasks' order, whenever one ends. A task that fails
/// in tilefft gives the row {name, dtype, failed}. Returns whether none did.
bool run_tasks(const std::vector<Task>& tasks, const Limits& limits,
               const std::function<void(const nlohmann::json&)>& publish);

}  // namespace tilefft::bench
