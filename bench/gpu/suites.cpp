#include "gpu/suites.hpp"

#include <cstdlib>

#include <nlohmann/json.hpp>

#include "gpu/peers.hpp"

namespace tilefft::bench {
namespace {

nlohmann::json describe_machine() {
  const SystemInfo info = system_info();
  if (info.gpus.empty()) throw DeviceError("no GPU, because " + info.no_gpu_reason);
  return {{"device", info.gpus[0].name},
          {"compiler", info.compiler},
          {"cuFFT", cufft_version()},
          {"VkFFT", vkfft_version()}};
}

}  // namespace

std::map<std::string, Suite> gpu_suites() {
  // NVRTC keeps a cache of its own, which would pass a warm compilation off as a first one.
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  std::map<std::string, Suite> suites{{"callbacks", {callbacks_suite, describe_machine}},
                                      {"latency", {latency_suite, describe_machine}},
                                      {"candidates", {candidates_suite, describe_machine, false}}};
  for (const auto& [name, cases] : throughput_cases()) {
    suites[name] = {std::bind_front(throughput_suite, cases), describe_machine};
  }
  return suites;
}

}  // namespace tilefft::bench
