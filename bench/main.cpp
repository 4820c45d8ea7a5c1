// Runs benchmark suites and writes one JSON file for each. report.py turns those into the docs.
#include <filesystem>
#include <fstream>
#include <regex>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "scheduler.hpp"
#include "suites.hpp"
#include "worker.hpp"

namespace tilefft::bench {

bool Settings::selects(const Case& row) const {
  return std::regex_search(row.name + " " + name_of(row.job.input.dtype), std::regex(filter));
}

std::vector<Task> as_one_task(nlohmann::json (*rows)(const Settings&), const Settings& settings) {
  return {{"every row", "", Task::alone, [=](Turn&) { return rows(settings); }}};
}

namespace {

/// What a worker takes of the GPU's memory before its first row.
constexpr std::size_t context_bytes = std::size_t{640} << 20;

/// Asks in a worker, since the answer starts CUDA.
const nlohmann::json& machine_of(const Suite& suite) {
  static std::map<decltype(suite.machine), nlohmann::json> known;
  nlohmann::json& machine = known[suite.machine];
  if (!machine.is_null()) return machine;
  Worker worker({{"", "", 0, [&](Turn&) { return suite.machine(); }}});
  worker.send({{"task", 0}, {"absent", nlohmann::json::object()}});
  const nlohmann::json answer = worker.receive();
  if (answer.contains("error")) throw Error(answer["error"].get<std::string>());
  return machine = answer["rows"][0];
}

/// The file is whole and up to date whenever the run is stopped.
bool run_suite(const Suite& suite, const Settings& settings, Limits limits,
               const std::string& path) {
  if (settings.precompile != 0) {
    limits.bytes = Task::alone;
    return run_tasks(suite.tasks(settings), limits, [](const nlohmann::json&) {});
  }
  const nlohmann::json& machine = machine_of(suite);
  const auto memory = machine.value("memory_bytes", std::size_t{1});
  limits.bytes = memory - std::min(memory / 2, limits.jobs * context_bytes);
  return run_tasks(suite.tasks(settings), limits, [&](const nlohmann::json& rows) {
    const nlohmann::json report{{"machine", machine}, {"seed", settings.seed}, {"rows", rows}};
    std::ofstream(path + ".partial") << report.dump() << '\n';
    std::filesystem::rename(path + ".partial", path);
  });
}

int run(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Settings settings;
  Limits limits;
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
  app.add_option("--seed", settings.seed, "Draws the lengths of sweep and first_calls");
  app.add_option("--jobs", limits.jobs, "Processes that prepare rows at the same time")
      ->check(CLI::Range(1, 256));
  app.add_option("--patience", limits.patience_seconds, "Seconds that a library may take to plan")
      ->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  bool succeeded = true;
  for (const auto& [name, suite] : suites) {
    if (chosen.empty() ? !suite.by_default : std::count(chosen.begin(), chosen.end(), name) == 0) {
      continue;
    }
    fmt::print("== {}\n", name);
    succeeded &= run_suite(suite, settings, limits, fmt::format("{}/{}.json", folder, name));
  }
  return succeeded ? 0 : 1;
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
