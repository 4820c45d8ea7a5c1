// The benchmark's suites.
#pragma once

#include <map>

#include "row.hpp"

namespace tilefft::bench {

struct Settings {
  /// Runs only the rows whose name and element type, joined by a space, match this pattern.
  std::string filter;
  std::vector<std::string> peers{"cuFFT", "VkFFT"};
  /// For the candidates suite: how many kernels to time for each row.
  int candidates = 12;

  /// If set, fills the kernel cache for this architecture in place of timing anything.
  int precompile = 0;

  bool selects(const Case& row) const;
};

struct Suite {
  std::function<nlohmann::json(const Settings&)> rows;
  /// The device and the peers' versions.
  std::function<nlohmann::json()> machine;
  bool by_default = true;
};

Suite cpu_suite();
std::map<std::string, Suite> gpu_suites();

}  // namespace tilefft::bench
