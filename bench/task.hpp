// A row as a piece of work for a process of its own, so that a crash costs that row alone.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace tilefft::bench {

/// A task's line to the scheduler.
struct Turn {
  /// The peers that have failed on this row, and why. The task leaves them out.
  std::map<std::string, std::string> absent{};
  /// Names the library to blame for an exception, a crash or a hang from now on.
  std::function<void(const std::string&)> enter = [](const std::string&) {};
  /// Returns once every other task is idle, as they stay until this one ends.
  std::function<void()> wait = [] {};
};

struct Task {
  /// For `bytes`: a new process, with no other beside it.
  static constexpr std::size_t alone = std::numeric_limits<std::size_t>::max();

  std::string name;
  std::string dtype;
  /// An estimate of the device's memory that it takes.
  std::size_t bytes = 0;
  /// Returns a row, or an array of rows.
  std::function<nlohmann::json(Turn&)> run;
};

}  // namespace tilefft::bench
