// Runs benchmark suites and writes one JSON file for each. report.py turns those into the docs.
#include <fstream>
#include <regex>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "suites.hpp"

namespace tilefft::bench {

bool Settings::selects(const Case& row) const {
  return std::regex_search(row.name + " " + name_of(row.job.input.dtype), std::regex(filter));
}

namespace {

int run(int argc, char** argv) {
  Settings settings;
  std::map<std::string, Suite> suites = gpu_suites();
  suites["cpu"] = cpu_suite();

  CLI::App app("Times tilefft beside its peers and a plain copy.");
  std::vector<std::string> chosen;
  std::string folder = ".";
  app.add_option("SUITE", chosen, "By default, all but candidates")->check(CLI::IsMember(suites));
  app.add_option("--output", folder, "The folder for the JSON files")
      ->check(CLI::ExistingDirectory);
  app.add_option("--filter", settings.filter, "A regular expression for a row's name and type");
  app.add_option("--peers", settings.peers, "The GPU libraries to time, or none")
      ->check(CLI::IsMember({"cuFFT", "VkFFT", "none"}));
  app.add_option("--candidates", settings.candidates, "Kernels per row of the candidates suite")
      ->check(CLI::PositiveNumber);
  app.add_option("--precompile", settings.precompile, "Only fill the kernel cache, for sm_N");
  CLI11_PARSE(app, argc, argv);

  for (const auto& [name, suite] : suites) {
    if (chosen.empty() ? !suite.by_default : std::count(chosen.begin(), chosen.end(), name) == 0) {
      continue;
    }
    fmt::print("== {}\n", name);
    if (settings.precompile != 0) {
      suite.rows(settings);
      continue;
    }
    const nlohmann::json report{{"machine", suite.machine()}, {"rows", suite.rows(settings)}};
    std::ofstream(fmt::format("{}/{}.json", folder, name)) << report.dump() << '\n';
  }
  return 0;
}

}  // namespace
}  // namespace tilefft::bench

int main(int argc, char** argv) {
  try {
    return tilefft::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tilefft_bench: %s\n", error.what());
    return 1;
  }
}
