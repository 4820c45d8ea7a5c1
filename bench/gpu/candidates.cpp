// Times the kernels that the planner ranks below its choice. A row whose first is far from its
// fastest shows where the cost model is wrong.
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cuda/loaded_kernel.hpp"
#include "gpu/helper_kernels.hpp"
#include "gpu/suites.hpp"
#include "gpu/timing.hpp"
#include "planner/banks.hpp"
#include "planner/kernel_choice.hpp"

namespace tilefft::bench {
namespace {

using cuda_backend::Gpu;
using cuda_backend::LoadedKernel;

Pass only_pass(const Job& job) {
  return make_schedule(make_problem(job.input, job.output, job.options)).sweeps[0].passes[0];
}

/// The best-ranked kernels, leaving out those that differ from a better one only in their radices.
std::vector<LineKernel> pick(const Pass& pass, const Hardware& hardware, std::size_t count) {
  std::set<std::tuple<int, int, int, bool, bool>> seen;
  std::vector<LineKernel> picked;
  for (const LineKernel& kernel : rank_kernels(pass, hardware, 20 * count)) {
    const tile::fft_shape& fft = kernel.fft;
    const bool is_new = seen.emplace(fft.lines, fft.thread_count() / 32, fft.stages.size,
                                     kernel.load.used, kernel.store.used)
                            .second;
    if (is_new && picked.size() < count) picked.push_back(kernel);
  }
  return picked;
}

nlohmann::json time_candidates(Case row, const Settings& settings) {
  const Operands operands(row.job, cuda());
  const Job& job = row.job;
  fill_random(job.input);
  const Bench bench = gpu_bench();
  const Gpu& gpu = Gpu::get(0);
  const Gpu::Current current(gpu);
  const Pass pass = only_pass(job);
  const Memory first(operands.output.bytes(), cuda());
  View expected = job.output;
  expected.data = first.data();
  const auto time = [&](const std::function<void()>& run) {
    return median({bench.milliseconds(run), bench.milliseconds(run), bench.milliseconds(run)});
  };
  const double copy_ms = time([&] { bench.copy(first.data(), job.output.data, first.bytes()); }) *
                         static_cast<double>(pass.bytes_moved()) / 2 /
                         static_cast<double>(first.bytes());

  nlohmann::json results = nlohmann::json::array();
  double fastest = HUGE_VAL;
  for (const LineKernel& kernel : pick(pass, gpu.hardware(), settings.candidates)) {
    const auto loaded = LoadedKernel::get(gpu, kernel);
    bench.poison(job.output);
    const double ms = time([&] {
      loaded->launch(pass, static_cast<char*>(job.input.data), static_cast<char*>(job.output.data),
                     nullptr);
    });
    if (results.empty()) bench.copy(first.data(), job.output.data, first.bytes());
    if (!(bench.distance(job.output, expected) < (pass.is_double ? 1e-14 : 1e-5))) {
      throw Error(
          fmt::format("{}: {} disagrees with the first kernel", row.name, describe(kernel)));
    }
    fastest = std::min(fastest, ms);
    results.push_back({{"kernel", describe(kernel)},
                       {"resident_blocks", kernel.resident_blocks},
                       {"conflict", worst_conflict(kernel)},
                       {"ms", ms}});
  }
  fmt::print("{:<20}{:<11} times a copy: chosen {:.3f}, fastest {:.3f}\n", row.name,
             name_of(job.input.dtype), results[0]["ms"].get<double>() / copy_ms, fastest / copy_ms);
  std::fflush(stdout);
  return {{"name", row.name},
          {"dtype", name_of(job.input.dtype)},
          {"copy_ms", copy_ms},
          {"results", results}};
}

}  // namespace

nlohmann::json candidates_suite(const Settings& settings) {
  nlohmann::json rows = nlohmann::json::array();
  for (const auto& suite : throughput_cases()) {
    for (const Case& row : suite.second) {
      if (settings.selects(row)) rows.push_back(time_candidates(row, settings));
    }
  }
  return rows;
}

}  // namespace tilefft::bench
