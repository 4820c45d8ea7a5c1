// The suites that need a GPU.
#pragma once

#include "../suites.hpp"
#include "families.hpp"

namespace tilefft::bench {

/// The least input of a throughput row: far past any L2 cache.
inline constexpr std::int64_t row_bytes = std::int64_t{512} << 20;

/// C2C or R2C of a packed batch. Without `batch`, it has as many items as reach `row_bytes`.
Job plain_job(DType type, const Dims& lengths, std::int64_t batch = 0);

std::vector<Case> sweep_cases(std::uint64_t seed);
std::vector<Case> large_cases();
std::vector<Case> small_cases();
/// The throughput suites, by name.
std::map<std::string, std::vector<Case>> throughput_cases(std::uint64_t seed = default_seed);

/// Checks and times a row whose contenders are ready.
using Measure = nlohmann::json (*)(const Case&, const std::vector<Contender>&, const Turn&);
nlohmann::json measure_throughput(const Case& row, const std::vector<Contender>& contenders,
                                  const Turn& turn);
/// The GPU's time for each of many calls in a row, and the host's.
nlohmann::json measure_calls(const Case& row, const std::vector<Contender>& contenders,
                             const Turn& turn);

/// One task for each selected case, with tilefft and the peers as its contenders.
std::vector<Task> contest_tasks(const std::vector<Case>& cases, Measure measure,
                                const Settings& settings);

std::vector<Task> first_calls_tasks(const Settings& settings);

/// A job's arrays on the GPU, filled with random values. Half spectra are those of real data, on
/// which alone the peers' results are defined.
struct GpuOperands : Operands {
  explicit GpuOperands(Job& job);

  Memory filter;
  Memory window;
};

/// Users' callbacks beside the built-in steps that do the same.
nlohmann::json callbacks_suite(const Settings& settings);

/// The tile layer's block FFT beside cuFFTDx.
nlohmann::json blocks_suite(const Settings& settings);

nlohmann::json latency_suite(const Settings& settings);

nlohmann::json candidates_suite(const Settings& settings);

}  // namespace tilefft::bench
