#include "gpu/cuda/measure.hpp"

#include <bit>
#include <chrono>
#include <cmath>

#include <fmt/format.h>

#include "gpu/cuda/disk_cache.hpp"
#include "gpu/cuda/loaded_kernel.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/plan/kernel_choice.hpp"
#include "gpu/plan/kernel_literal.hpp"
#include "runtime/executor.hpp"

namespace tilefft::cuda_backend {
namespace {

constexpr std::size_t candidate_count = 8;
constexpr double burst_seconds = 0.002;
/// A later candidate must win by more than noise.
constexpr double margin = 0.99;

/// Of one run, from bursts long enough to hide the launch and the wait.
double seconds(CUstream stream, const std::function<void()>& run) {
  const auto burst = [&](int runs) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < runs; ++i) run();
    check(driver().cuStreamSynchronize(stream), "time a kernel");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
  };
  burst(1);
  const int runs = static_cast<int>(std::clamp(burst_seconds / burst(1), 1.0, 100.0));
  return std::min({burst(runs), burst(runs), burst(runs)});
}

std::string literal_of(const KernelChoice& choice) {
  const auto* relay = std::get_if<RelayKernel>(&choice);
  return relay != nullptr ? to_literal(*relay) : to_literal(std::get<PassKernel>(choice));
}

/// Memory in the place of each of a job's arrays. No kernel's time depends on what it holds.
class StandIns {
 public:
  StandIns(const Gpu& gpu, const Problem& problem, const Schedule& schedule) : gpu_(gpu) {
    arrays[Buffer::input] = place(problem.input);
    arrays[Buffer::output] = place(problem.output);
    if (problem.second) arrays[Buffer::second] = place(*problem.second);
    arrays[Buffer::scratch] = reserve(schedule.scratch_bytes);
    for (int operand = 0; operand < Operand::count; ++operand)
      arrays.steps.operands[operand] = place(problem.operands[operand].layout);
  }

  char* reserve(std::size_t bytes) {
    return static_cast<char*>(tables_.emplace_back(allocate_table(gpu_, bytes)).get());
  }

  RunArrays arrays;

 private:
  char* place(const Layout& layout) {
    const std::size_t below =
        (scratch_alignment - 1 - layout.lowest) / scratch_alignment * scratch_alignment;
    return reserve(below + layout.end) + below;
  }

  const Gpu& gpu_;
  std::vector<Table> tables_;
};

}  // namespace

void measure_kernels(const Gpu& gpu, const Hardware& hardware, const Problem& problem,
                     const Schedule& schedule, bool paired,
                     const std::function<char*(const Pass&)>& chirp_table,
                     std::vector<KernelChoice>& kernels) {
  if (problem.load.callback || problem.store.callback) return;
  const Gpu::Setup setup(gpu);
  std::optional<StandIns> stand_ins;
  const auto fastest = [&](std::size_t index, const std::vector<KernelChoice>& candidates) {
    try {
      if (!stand_ins) stand_ins.emplace(gpu, problem, schedule);
    } catch (const OutOfMemory& error) {
      throw OutOfMemory(
          std::string("effort: measure needs a second copy of the arrays. Use compile. ") +
          error.what());
    }
    std::optional<Launch> first;
    for_each_launch(schedule, stand_ins->arrays, [&](const Launch& launch) {
      if (launch.index == index && !first) first.emplace(launch);
    });
    std::size_t best = 0;
    if (!first) return best;
    first->find_chirps(chirp_table);
    const auto loaded = LoadedKernel::get_each(gpu, problem, candidates);
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < loaded.size(); ++i) {
      const auto* own = std::get_if<PassKernel>(&candidates[i]);
      const Table partial = allocate_table(
          gpu,
          own != nullptr ? grid_of(first->pass, *own, gpu.multiprocessors()).partial_bytes : 0);
      first->spare = static_cast<char*>(partial.get());
      const double time =
          seconds(gpu.uploads(), [&] { loaded[i]->launch(problem, *first, gpu.uploads()); });
      if (time < least * margin) std::tie(best, least) = std::pair{i, time};
    }
    return best;
  };

  std::size_t index = 0;
  for_each_kernel(schedule, kernels, [&](Passes launch, KernelChoice& kernel) {
    const std::size_t own = index++;
    if (std::holds_alternative<AnyLengthKernel>(kernel)) return;
    const auto candidates = varied_kernels(problem, launch, hardware, paired, candidate_count);
    const auto lines = static_cast<std::uint64_t>(launch[0].batch.count * launch[0].terms.count);
    const std::string key =
        fmt::format("fastest on {} for 2^{} items of {}", describe_gpu(gpu.index()).name,
                    std::bit_width(lines), literal_of(candidates[0]));
    const std::optional<std::string> known = read_note(key);
    auto winner = std::ranges::find(candidates, known.value_or(""), literal_of);
    if (winner == candidates.end()) {
      winner = candidates.begin() + static_cast<std::ptrdiff_t>(fastest(own, candidates));
      write_note(key, literal_of(*winner));
    }
    kernel = *winner;
  });
}

}  // namespace tilefft::cuda_backend
