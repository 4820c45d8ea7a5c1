// Runs a schedule on a GPU: one launch per pass or relay, and chunk, on the caller's stream, with
// no waiting.
#include <future>
#include <map>

#include <fmt/format.h>

#include "gpu/cuda/chirp_table.hpp"
#include "gpu/cuda/clusters.hpp"
#include "gpu/cuda/disk_cache.hpp"
#include "gpu/cuda/gpu_executor.hpp"
#include "gpu/cuda/loaded_kernel.hpp"
#include "gpu/cuda/measure.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/platform.hpp"
#include "problem/operands.hpp"
#include "runtime/captured.hpp"

namespace tilefft::cuda_backend {
namespace {

std::vector<KernelChoice> launchable_kernels(const Problem& problem, const Schedule& schedule,
                                             const Hardware& hardware, bool paired) {
  std::vector<KernelChoice> kernels = choose_kernels(problem, schedule, hardware, paired);
  for_each_kernel(schedule, kernels, check_grid);
  return kernels;
}

/// One for each chirp of the job.
std::vector<const Pass*> chirped_passes(const Schedule& schedule) {
  std::vector<const Pass*> passes;
  if (schedule.loops.empty()) return passes;
  for (const Pass& pass : schedule.loops[0].passes) {
    const auto is_alike = [&](const Pass* other) { return other->chirp == pass.chirp; };
    if (pass.chirp.padded > 0 && std::none_of(passes.begin(), passes.end(), is_alike))
      passes.push_back(&pass);
  }
  return passes;
}

/// Only a pass of several legs is ever dealt among a cluster.
bool may_take_clusters(const Schedule& schedule) {
  const auto has_legs = [](const Pass& pass) { return pass.legs.size() > 1; };
  return !schedule.loops.empty() && std::ranges::any_of(schedule.loops[0].passes, has_legs);
}

Hardware hardware_in(const Gpu& gpu, CUcontext context) {
  Hardware hardware = gpu.hardware();
  hardware.max_cluster = largest_cluster(gpu, context);
  return hardware;
}

class CompiledExecutor final : public GpuExecutor {
 public:
  CompiledExecutor(const Problem& problem, Schedule planned, const Gpu& gpu,
                   const Hardware& hardware, bool paired)
      : GpuExecutor(problem, std::move(planned), gpu),
        hardware_(hardware),
        planned_paired_(paired),
        may_take_clusters_(hardware.max_cluster > 1 && may_take_clusters(schedule())) {
    std::vector<KernelChoice>& chosen = chosen_ =
        launchable_kernels(problem, schedule(), hardware, paired);
    const std::vector<const Pass*> chirped = chirped_passes(schedule());
    auto tables = std::async(chirped.empty() ? std::launch::deferred : std::launch::async, [&] {
      for (const Pass* pass : chirped)
        chirps_.emplace_back(pass->chirp, make_chirp_table(gpu, problem, *pass));
    });
    if (problem.effort == Effort::measure) {
      tables.get();
      measure_kernels(
          gpu, hardware, problem, schedule(), paired,
          [&](const Pass& pass) { return chirp_table(pass); }, chosen);
    }
    planned_ = LoadedKernel::get_each(gpu, problem, chosen);
    if (tables.valid()) tables.get();
    if (!problem.sums()) return;
    // The scratch must serve either alignment.
    reserve_partial_sums(chosen);
    reserve_partial_sums(other_choice());
  }

  std::size_t scratch_bytes() const override { return schedule().scratch_bytes + partial_bytes_; }

  std::string describe(std::size_t pass) const override { return tilefft::describe(chosen_, pass); }

 private:
  using Loaded = std::vector<std::shared_ptr<const LoadedKernel>>;

  /// It asks before the first launch: a pass that the driver refused would leave the job half done.
  const GpuExecutor& fitted_to(const RunArrays& arrays, Stream stream) const override {
    if (!may_take_clusters_ || stream == nullptr) return *this;
    CUcontext context = nullptr;
    check(driver().cuStreamGetCtx(stream, &context), "use the stream");
    if (context == gpu().context()) return *this;
    const Hardware part = hardware_in(gpu(), context);
    const auto fits = [&](const KernelChoice& choice) {
      const auto* own = std::get_if<PassKernel>(&choice);
      return own == nullptr || own->cluster <= part.max_cluster;
    };
    if (std::ranges::all_of(&kernels_for(arrays) == &planned_ ? chosen_ : other_choice_, fits))
      return *this;
    const bool in_place = check_placement(problem(), arrays[Buffer::input], arrays[Buffer::output]);
    const std::lock_guard lock(preparing_);
    auto& fitted = fitted_[{part.max_cluster, in_place}];
    if (!fitted) {
      Problem same = problem();
      same.in_place = in_place;
      fitted = std::make_unique<CompiledExecutor>(same, gpu_schedule(same, part), gpu(), part,
                                                  is_paired(same, arrays));
    }
    return *fitted;
  }

  void launch_all(RunArrays& arrays, Stream stream, bool captured) const override {
    const Loaded& loaded = kernels_for(arrays);
    if (captured) {
      for (const auto& kernel : loaded) keep_forever(kernel);
      for (const auto& entry : chirps_) keep_forever(entry.second);
    }
    for_each_launch(schedule(), arrays, [&](Launch& launch) {
      launch.find_chirps([&](const Pass& pass) { return chirp_table(pass); });
      loaded[launch.index]->launch(problem(), launch, stream);
    });
  }

  void reserve_partial_sums(const std::vector<KernelChoice>& kernels) {
    for_each_kernel(schedule(), kernels, [&](Passes launch, const KernelChoice& kernel) {
      if (const auto* own = std::get_if<PassKernel>(&kernel))
        partial_bytes_ = std::max(partial_bytes_,
                                  grid_of(launch[0], *own, gpu().multiprocessors()).partial_bytes);
    });
  }

  char* chirp_table(const Pass& pass) const {
    for (const auto& [chirp, table] : chirps_) {
      if (chirp == pass.chirp) return static_cast<char*>(table.get());
    }
    return nullptr;
  }

  /// For the alignment that was not planned.
  const std::vector<KernelChoice>& other_choice() const {
    if (other_choice_.empty())
      other_choice_ = launchable_kernels(problem(), schedule(), hardware_, !planned_paired_);
    return other_choice_;
  }

  const Loaded& kernels_for(const RunArrays& arrays) const {
    if (is_paired(problem(), arrays) == planned_paired_) return planned_;
    const std::lock_guard lock(preparing_);
    if (other_.empty()) other_ = LoadedKernel::get_each(gpu(), problem(), other_choice());
    return other_;
  }

  Hardware hardware_;
  bool planned_paired_;
  bool may_take_clusters_;
  std::size_t partial_bytes_ = 0;
  std::vector<std::pair<Chirp, Table>> chirps_;
  std::vector<KernelChoice> chosen_;
  Loaded planned_;
  mutable std::mutex preparing_;
  mutable std::vector<KernelChoice> other_choice_;
  mutable Loaded other_;
  /// For parts of the GPU, by their largest cluster and by whether the run is in place.
  mutable std::map<std::pair<int, bool>, std::unique_ptr<const CompiledExecutor>> fitted_;
};

bool fill_cache_for(const Problem& problem, const Hardware& hardware, bool paired) {
  const Schedule schedule = gpu_schedule(problem, hardware);
  bool stored = fill_cache_with(problem, launchable_kernels(problem, schedule, hardware, paired),
                                hardware.architecture);
  for (const Pass* pass : chirped_passes(schedule)) {
    if (const auto job = chirp_job(problem, pass->chirp))
      stored = stored && fill_cache_for(*job, hardware, true);
  }
  return stored;
}

}  // namespace

std::unique_ptr<Executor> Gpu::make_executor(const Problem& problem, bool paired) const {
  const Gpu& gpu = *this;
  Schedule schedule = gpu_schedule(problem, gpu.hardware());
  // The first question can take the driver 70 ms, so it is put only where the answer matters.
  const Hardware hardware =
      may_take_clusters(schedule) ? hardware_in(gpu, gpu.context()) : gpu.hardware();
  if (hardware != gpu.hardware()) schedule = gpu_schedule(problem, hardware);
  return std::make_unique<CompiledExecutor>(problem, std::move(schedule), gpu, hardware, paired);
}

bool Gpu::can_finish(const Problem& problem) const {
  return finishes_in_one_pass(problem, hardware());
}

void precompile(const Problem& problem, int architecture, bool paired) {
  if (fill_cache_for(problem, hardware_of(architecture), paired)) return;
  if (cache_directory().empty()) {
    throw Error(
        "kernel cache: it is off. Give TILEFFT_CACHE_DIR a folder, and TILEFFT_CACHE_LIMIT a size "
        "above 0.");
  }
  throw Error(
      fmt::format("kernel cache: cannot write to '{}'. Set TILEFFT_CACHE_DIR to a folder that you "
                  "can write, or raise TILEFFT_CACHE_LIMIT.",
                  cache_directory().string()));
}

}  // namespace tilefft::cuda_backend
