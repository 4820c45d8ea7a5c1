// What the host pays: a first plan, a plan from the disk cache, and each launch.
#include <cuda_runtime_api.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gpu/peers.hpp"
#include "gpu/suites.hpp"

namespace tilefft::bench {
namespace {

double host_milliseconds(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// Points the kernel cache at an empty folder for a scope.
class EmptyCache {
 public:
  EmptyCache() { setenv("TILEFFT_CACHE_DIR", folder_.c_str(), 1); }
  EmptyCache(const EmptyCache&) = delete;
  EmptyCache& operator=(const EmptyCache&) = delete;
  ~EmptyCache() {
    setenv("TILEFFT_CACHE_DIR", before_.c_str(), 1);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

 private:
  std::string before_ = system_info().cache_directory;
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / fmt::format("tilefft-bench-{}", getpid());
};

/// Microseconds per call, in bursts too short to fill the driver's queue.
std::vector<double> launch_microseconds(const std::vector<Contender>& contenders) {
  constexpr int burst = 100;
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < 101; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      cudaDeviceSynchronize();
      times[i].push_back(1000.0 / burst * host_milliseconds([&] {
                           for (int call = 0; call < burst; ++call) contenders[i].run();
                         }));
    }
  }
  cudaDeviceSynchronize();
  std::vector<double> medians(times.size());
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

}  // namespace

nlohmann::json latency_suite(const Settings& settings) {
  if (settings.precompile != 0) return {};
  const EmptyCache cache;
  const int architecture = system_info().gpus[0].architecture;
  nlohmann::json rows = nlohmann::json::array();
  for (const DType type : {DType::complex64, DType::complex128, DType::float32}) {
    for (const int length : {64, 512, 1000, 1024, 8192}) {
      Job job = testing::packed_job(
          type, {32, length}, {.axes = {1}, .kind = is_complex(type) ? Kind::c2c : Kind::r2c});
      const GpuOperands operands(job);
      // Suites that use the same kernels run later, so the plan finds them on disk, not in memory.
      const double compile =
          host_milliseconds([&] { precompile(job.input, job.output, job.options, architecture); });
      std::vector<Contender> contenders;
      const double from_disk =
          host_milliseconds([&] { contenders.push_back(tilefft_contender(job)); });
      contenders.push_back(cufft_contenders(job)[0]);
      const std::vector<double> launch = launch_microseconds(contenders);
      rows.push_back({{"name", fmt::format("32 x {}", length)},
                      {"dtype", name_of(type)},
                      {"first_plan_ms", compile + from_disk},
                      {"cached_plan_ms", from_disk},
                      {"launch_us", launch[0]},
                      {"cufft_launch_us", launch[1]}});
      fmt::print("{}\n", rows.back().dump());
    }
  }
  return rows;
}

}  // namespace tilefft::bench
