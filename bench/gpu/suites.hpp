// The suites that need a GPU. Each returns its rows.
#pragma once

#include "../suites.hpp"

namespace tilefft::bench {

/// The throughput suites, by name.
std::map<std::string, std::vector<Case>> throughput_cases();
nlohmann::json throughput_suite(const std::vector<Case>& cases, const Settings& settings);

/// A job's arrays on the GPU, filled with random values. Half spectra are those of real data, on
/// which alone the peers' results are defined.
struct GpuOperands : Operands {
  explicit GpuOperands(Job& job);

  Memory filter;
  Memory window;
};

/// Users' callbacks beside the built-in steps that do the same.
nlohmann::json callbacks_suite(const Settings& settings);

nlohmann::json latency_suite(const Settings& settings);

nlohmann::json candidates_suite(const Settings& settings);

}  // namespace tilefft::bench
