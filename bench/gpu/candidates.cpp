// Times the kernels that the planner ranks below its choice. A row whose first is far from its
// fastest shows where the cost model is wrong.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gpu/cuda/chirp_table.hpp"
#include "gpu/cuda/disk_cache.hpp"
#include "gpu/cuda/loaded_kernel.hpp"
#include "gpu/plan/banks.hpp"
#include "gpu/plan/gpu_model.hpp"
#include "gpu/plan/kernel_choice.hpp"
#include "gpu/suites.hpp"
#include "gpu/timing.hpp"

namespace tilefft::bench {
namespace {

using cuda_backend::Gpu;
using cuda_backend::LoadedKernel;

void precompile_candidates(const Job& job, const Settings& settings) {
  const Problem problem = make_problem(job.input, job.output, job.options);
  const Hardware hardware = hardware_of(settings.precompile);
  const Schedule schedule = make_schedule(problem, GpuModel(hardware));
  for (const Pass& pass : schedule.loops[0].passes) {
    for (const PassKernel& kernel : varied_kernels(pass, hardware, settings.candidates)) {
      cuda_backend::fill_cache(cuda_backend::make_request(problem, kernel, hardware.architecture));
    }
  }
}

/// Times each pass alone, and checks each of its kernels by the whole job's result.
void time_candidates(Case row, const Settings& settings, nlohmann::json& rows) {
  const GpuOperands operands(row.job);
  const Job& job = row.job;
  const Bench bench = gpu_bench();
  const Gpu& gpu = Gpu::get(0);
  const Gpu::Current current(gpu);
  const Problem problem = make_problem(job.input, job.output, job.options);
  const Schedule schedule = make_schedule(problem, GpuModel(gpu.hardware()));
  const std::vector<Pass>& passes = schedule.loops[0].passes;
  // With room for any kernel's partial sums.
  const Memory scratch(schedule.scratch_bytes + (std::size_t{64} << 20), cuda());
  RunArrays arrays({job.input, nullptr, job.output}, {problem, job.options}, scratch.data());

  const auto chirp = passes[0].chirp.padded > 0
                         ? cuda_backend::make_chirp_table(gpu, problem, passes[0])
                         : nullptr;
  std::vector<std::shared_ptr<const LoadedKernel>> kernels;
  kernels.reserve(passes.size());
  for (const Pass& pass : passes)
    kernels.push_back(
        LoadedKernel::get_each(gpu, problem, {choose_kernel(pass, gpu.hardware())})[0]);
  const auto run = [&](std::optional<std::size_t> only) {
    for_each_launch(schedule, arrays, [&](Launch launch) {
      launch.chirp = static_cast<char*>(chirp.get());
      const std::size_t pass = launch.index % passes.size();
      if (pass == only.value_or(pass)) kernels[pass]->launch(problem, launch, nullptr);
    });
  };
  const Memory first(operands.output.bytes(), cuda());
  View expected = job.output;
  expected.data = first.data();
  run({});
  bench.copy(first.data(), job.output.data, first.bytes());

  for (std::size_t i = 0; i < passes.size(); ++i) {
    nlohmann::json results = nlohmann::json::array();
    std::vector<double> times;
    for (const PassKernel& kernel :
         varied_kernels(passes[i], gpu.hardware(), settings.candidates)) {
      kernels[i] = LoadedKernel::get_each(gpu, problem, {kernel})[0];
      bench.poison(job.output);
      run({});
      if (!(bench.distance(job.output, expected) <
            (problem.compute == Scalar::float64 ? 1e-14 : 1e-5))) {
        throw Error(
            fmt::format("{}: {} disagrees with the first kernel", row.name, describe(kernel)));
      }
      const auto alone = [&] { return bench.milliseconds([&] { run(i); }); };
      times.push_back(median({alone(), alone(), alone()}));
      results.push_back({{"kernel", describe(kernel)},
                         {"resident_blocks", kernel.resident_blocks},
                         {"conflict", worst_conflict(kernel)},
                         {"ms", times.back()}});
    }
    fmt::print("{:<28}{:<11} pass {}: chosen {:.3f} ms, fastest {:.3f}\n", row.name,
               name_of(job.input.dtype), i + 1, times[0],
               *std::min_element(times.begin(), times.end()));
    std::fflush(stdout);
    rows.push_back({{"name", row.name},
                    {"dtype", name_of(job.input.dtype)},
                    {"pass", i + 1},
                    {"results", results}});
  }
}

}  // namespace

nlohmann::json candidates_suite(const Settings& settings) {
  nlohmann::json rows = nlohmann::json::array();
  for (const auto& suite : throughput_cases()) {
    for (Case row : suite.second) {
      row.name = suite.first + " " + row.name;
      if (!settings.selects(row)) continue;
      if (settings.precompile != 0) {
        precompile_candidates(row.job, settings);
      } else {
        time_candidates(row, settings, rows);
      }
    }
  }
  return rows;
}

}  // namespace tilefft::bench
