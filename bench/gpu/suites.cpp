#include "gpu/suites.hpp"

#include <cstdlib>
#include <regex>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gpu/block_kernels.hpp"
#include "gpu/peers.hpp"

namespace tilefft::bench {
namespace {

nlohmann::json describe_machine() {
  const SystemInfo info = system_info();
  if (info.gpus.empty()) throw DeviceError("no GPU, because " + info.no_gpu_reason);
  return {{"device", info.gpus[0].name},  {"memory_bytes", info.gpus[0].memory_bytes},
          {"compiler", info.compiler},    {"cuFFT", cufft_version()},
          {"cuFFTDx", cufftdx_version()}, {"VkFFT", vkfft_version()}};
}

/// One task for each row, which the suite is left to find by its name.
std::vector<Task> candidates_tasks(const Settings& settings) {
  std::vector<Task> tasks;
  for (const auto& [suite, cases] : throughput_cases()) {
    for (Case row : cases) {
      row.name = suite + " " + row.name;
      if (!settings.selects(row)) continue;
      const std::string type = name_of(row.job.input.dtype);
      Settings one = settings;
      one.filter =
          fmt::format("^{} {}$", std::regex_replace(row.name, std::regex("[()^]"), "\\$&"), type);
      tasks.push_back({row.name, type, 0, [one](Turn& turn) {
                         if (one.precompile == 0) turn.wait();
                         return candidates_suite(one);
                       }});
    }
  }
  return tasks;
}

}  // namespace

std::map<std::string, Suite> gpu_suites() {
  // NVRTC keeps a cache of its own, which would pass a warm compilation off as a first one.
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  std::map<std::string, Suite> suites{
      {"blocks", {std::bind_front(as_one_task, blocks_suite), describe_machine}},
      {"callbacks", {std::bind_front(as_one_task, callbacks_suite), describe_machine}},
      {"candidates", {candidates_tasks, describe_machine, false}},
      {"first_calls", {first_calls_tasks, describe_machine}},
      {"latency", {std::bind_front(as_one_task, latency_suite), describe_machine}},
      {"small", {std::bind_front(contest_tasks, small_cases(), measure_calls), describe_machine}}};
  for (const auto& suite : throughput_cases()) {
    const auto tasks = [name = suite.first](const Settings& settings) {
      return contest_tasks(throughput_cases(settings.seed)[name], measure_throughput, settings);
    };
    suites[suite.first] = {tasks, describe_machine};
  }
  return suites;
}

}  // namespace tilefft::bench
