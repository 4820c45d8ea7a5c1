// What the host pays: a first plan, a plan from the disk cache, and each launch. For small
// jobs, also what the GPU pays.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gpu/empty_cache.hpp"
#include "gpu/peers.hpp"
#include "gpu/suites.hpp"
#include "gpu/timing.hpp"

namespace tilefft::bench {
namespace {

/// The host's microseconds per call.
std::vector<double> launch_microseconds(const std::vector<Contender>& contenders) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < 101; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      synchronize();
      times[i].push_back(1000.0 / burst * host_milliseconds([&] {
                           for (int call = 0; call < burst; ++call) contenders[i].run();
                         }));
    }
  }
  synchronize();
  std::vector<double> medians(times.size());
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

}  // namespace

nlohmann::json measure_calls(const Case& row, const std::vector<Contender>& contenders,
                             const Turn& turn) {
  Bench bench = gpu_bench();
  bench.milliseconds = queued_milliseconds;
  nlohmann::json measured = measure_row(row, bench, contenders, turn);
  const std::vector<double> launch = launch_microseconds(contenders);
  std::string line = fmt::format("{:<46}", "  on the host, in microseconds");
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    measured["results"][i]["host_us"] = launch[i];
    line += fmt::format(" {} {:.2f}", contenders[i].library, launch[i]);
  }
  fmt::print("{}\n", line);
  return measured;
}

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
