// Times the kernels that the planner ranks below its choice. A row whose first is far from its
// fastest shows where the cost model is wrong.
#include <atomic>
#include <thread>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cuda/loaded_kernel.hpp"
#include "gpu/helper_kernels.hpp"
#include "gpu/timing.hpp"
#include "planner/banks.hpp"
#include "planner/kernel_choice.hpp"
#include "planner/kernel_cost.hpp"
#include "suites.hpp"

namespace tilefft::bench {
namespace {

using cuda_backend::Gpu;
using cuda_backend::LoadedKernel;

/// The best-ranked half of `count`, and the other half spread over the next ranks.
std::vector<LineKernel> pick(const Pass& pass, const Hardware& hardware, std::size_t count) {
  std::vector<LineKernel> ranked = rank_kernels(pass, hardware, 6 * count);
  const std::size_t top = (count + 1) / 2;
  if (ranked.size() <= count) return ranked;
  for (std::size_t i = top; i < count; ++i) {
    ranked[i] = ranked[top + (i - top) * (ranked.size() - top) / (count - top)];
  }
  ranked.resize(count);
  return ranked;
}

using Loaded = std::vector<std::shared_ptr<const LoadedKernel>>;

Pass only_pass(const Job& job) {
  return make_schedule(make_problem(job.input, job.output, job.options)).sweeps[0].passes[0];
}

Loaded load_all(const Gpu& gpu, const std::vector<LineKernel>& kernels) {
  Loaded loaded(kernels.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(std::thread::hardware_concurrency());
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      for (std::size_t i = next++; i < kernels.size(); i = next++) {
        loaded[i] = LoadedKernel::get(gpu, kernels[i]);
      }
    });
  }
  workers.clear();
  return loaded;
}

nlohmann::json time_candidates(Case row, const Loaded& kernels) {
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
                         static_cast<double>(pass.bytes_moved()) / 2 / static_cast<double>(first.bytes());

  nlohmann::json results = nlohmann::json::array();
  double fastest = HUGE_VAL;
  for (const auto& loaded : kernels) {
    const LineKernel& kernel = loaded->kernel();
    bench.poison(job.output);
    const double ms = time([&] {
      loaded->launch(pass, static_cast<char*>(job.input.data), static_cast<char*>(job.output.data), nullptr);
    });
    if (results.empty()) bench.copy(first.data(), job.output.data, first.bytes());
    if (!(bench.distance(job.output, expected) < (pass.is_double ? 1e-14 : 1e-5))) {
      throw Error(fmt::format("{}: {} disagrees with the first kernel", row.name, describe(kernel)));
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
  return {{"name", row.name}, {"dtype", name_of(job.input.dtype)}, {"copy_ms", copy_ms}, {"results", results}};
}

}  // namespace

nlohmann::json candidates_suite(const Settings& settings) {
  const Gpu& gpu = Gpu::get(0);
  std::vector<std::pair<Case, std::ptrdiff_t>> cases;
  std::vector<LineKernel> kernels;
  for (const auto& suite : throughput_cases()) {
    for (const Case& row : suite.second) {
      if (!settings.selects(row)) continue;
      const auto picked = pick(only_pass(row.job), gpu.hardware(), settings.candidates);
      kernels.insert(kernels.end(), picked.begin(), picked.end());
      cases.emplace_back(row, picked.size());
    }
  }
  const Loaded loaded = load_all(gpu, kernels);
  nlohmann::json rows = nlohmann::json::array();
  auto next = loaded.begin();
  for (const auto& [row, count] : cases) {
    rows.push_back(time_candidates(row, {next, next + count}));
    next += count;
  }
  return rows;
}

}  // namespace tilefft::bench
