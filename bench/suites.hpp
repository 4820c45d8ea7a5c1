// The benchmark's suites. Each returns its rows.
#pragma once

#include <map>

#include "row.hpp"

namespace tilefft::bench {

struct Settings {
  /// Runs only the rows whose name and element type, joined by a space, match this pattern.
  std::string filter;
  /// For the candidates suite: how many kernels to time for each row.
  int candidates = 24;

  bool selects(const Case& row) const;
};

nlohmann::json cpu_suite(const Settings& settings);

/// The GPU's throughput suites, by name.
std::map<std::string, std::vector<Case>> throughput_cases();
nlohmann::json throughput_suite(const std::vector<Case>& cases, const Settings& settings);

/// Planning, and the host's time per launch.
nlohmann::json latency_suite();

/// Times the planner's runners-up beside its choice, to test the cost model.
nlohmann::json candidates_suite(const Settings& settings);

/// The GPU and the peers' versions.
nlohmann::json describe_gpu_machine();

}  // namespace tilefft::bench
