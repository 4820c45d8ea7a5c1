// The suites that need a GPU. Each returns its rows.
#pragma once

#include "../suites.hpp"

namespace tilefft::bench {

/// The throughput suites, by name.
std::map<std::string, std::vector<Case>> throughput_cases();
nlohmann::json throughput_suite(const std::vector<Case>& cases, const Settings& settings);

nlohmann::json latency_suite(const Settings& settings);

nlohmann::json candidates_suite(const Settings& settings);

}  // namespace tilefft::bench
