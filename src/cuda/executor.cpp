// Runs a schedule on a GPU: one launch per pass and chunk, on the caller's stream, with no waiting.
#include <future>
#include <map>

#include <fmt/format.h>

#include "cuda/backend.hpp"
#include "cuda/disk_cache.hpp"
#include "cuda/loaded_kernel.hpp"
#include "planner/kernel_choice.hpp"
#include "planner/kernel_literal.hpp"
#include "planner/summation.hpp"

namespace tilefft::cuda_backend {
namespace {

/// One kernel for each pass of each sweep.
std::vector<PassKernel> choose_kernels(const Schedule& schedule, const Hardware& hardware,
                                       bool paired) {
  std::vector<PassKernel> kernels;
  for (const Sweep& sweep : schedule.sweeps) {
    for (const Pass& pass : sweep.passes) {
      kernels.push_back(choose_kernel(paired ? pass : without_pairing(pass), hardware));
      check_grid(pass, kernels.back());
    }
  }
  return kernels;
}

/// Calls `prepare` once for each distinct kernel, in parallel since it may have to compile.
template <class Prepare>
auto prepare_each(const std::vector<PassKernel>& kernels, const Prepare& prepare) {
  using Result = decltype(prepare(kernels[0]));
  std::map<std::string, std::shared_future<Result>> started;
  std::vector<std::shared_future<Result>> pending;
  for (const PassKernel& kernel : kernels) {
    auto& task = started[to_literal(kernel)];
    if (!task.valid()) {
      task =
          std::async(pending.empty() ? std::launch::deferred : std::launch::async, prepare, kernel);
    }
    pending.push_back(task);
  }
  std::vector<Result> results;
  results.reserve(pending.size());
  for (const auto& task : pending) results.push_back(task.get());
  return results;
}

class CudaExecutor final : public Executor {
 public:
  CudaExecutor(const Problem& problem, Gpu& gpu, bool paired)
      : Executor(problem, make_schedule(problem, &gpu.hardware())),
        gpu_(gpu),
        planned_paired_(paired) {
    kernels(paired);
    if (!problem.sums()) return;
    // The scratch must serve either alignment.
    for (const bool variant : {paired, !paired}) {
      for (const Sweep& sweep : schedule().sweeps) {
        const Pass& pass = sweep.passes.back();
        const PassKernel kernel =
            choose_kernel(variant ? pass : without_pairing(pass), gpu.hardware());
        partial_bytes_ =
            std::max(partial_bytes_, grid_of(pass, kernel, gpu.multiprocessors()).partial_bytes);
      }
    }
  }

  std::size_t scratch_bytes() const override { return schedule().scratch_bytes + partial_bytes_; }

  std::string describe(std::size_t pass) const override {
    return tilefft::describe(kernels(planned_paired_)[pass]->kernel());
  }

  void run(PerBuffer<char*> buffers, Stream stream) const override {
    const Gpu::Current current(gpu_);
    if (problem().load.chain.touches_memory)
      check_reachable(buffers, Buffer::input, problem().input.lowest, problem().input.end);
    if (const auto& second = problem().second; second && problem().load.chain.touches_memory)
      check_reachable(buffers, Buffer::second, second->lowest, second->end);
    if (problem().store.chain.touches_memory)
      check_reachable(buffers, Buffer::output, problem().output.lowest, problem().output.end);
    for (const LaneArray& array : problem().lanes) {
      if (array.data != nullptr)
        gpu_.check_reachable(static_cast<const char*>(array.data), array.layout.lowest,
                             array.layout.end, array.name);
    }
    const Kernels& loaded = kernels(is_paired(problem(), buffers));

    if (is_capturing(gpu_.index(), stream)) {
      for (const auto& kernel : loaded) kernel->keep_forever();
    }

    const auto release = [&](void* scratch) { give_back(gpu_.index(), scratch, stream); };
    std::unique_ptr<void, decltype(release)> borrowed(nullptr, release);
    if (buffers[Buffer::scratch] != nullptr) {
      check_reachable(buffers, Buffer::scratch, 0, static_cast<std::int64_t>(scratch_bytes()));
    } else if (scratch_bytes() > 0) {
      borrowed.reset(gpu_.borrow(scratch_bytes(), stream));
      buffers[Buffer::scratch] = static_cast<char*>(borrowed.get());
    }

    for_each_launch(schedule(), buffers, [&](const Launch& launch) {
      loaded[launch.index]->launch(problem(), launch, stream);
    });
  }

 private:
  using Kernels = std::vector<std::shared_ptr<const LoadedKernel>>;

  /// Asking the driver is most of what a run costs beyond its launches, so a pointer that passed
  /// last time passes again.
  void check_reachable(const PerBuffer<char*>& buffers, Buffer buffer, std::int64_t lowest,
                       std::int64_t end) const {
    if (passed_[buffer].load(std::memory_order_relaxed) == buffers[buffer]) return;
    gpu_.check_reachable(buffers[buffer], lowest, end, name_of(buffer));
    passed_[buffer].store(buffers[buffer], std::memory_order_relaxed);
  }

  /// The kernels for one alignment. The lock is only taken until they are ready.
  const Kernels& kernels(bool paired) const {
    Variant& variant = variants_[paired ? 1 : 0];
    if (!variant.ready) {
      const std::lock_guard lock(preparing_);
      if (!variant.ready) {
        variant.kernels = prepare_each(
            choose_kernels(schedule(), gpu_.hardware(), paired),
            [&](const PassKernel& kernel) { return LoadedKernel::get(gpu_, problem(), kernel); });
        variant.ready = true;
      }
    }
    return variant.kernels;
  }

  struct Variant {
    std::atomic<bool> ready = false;
    Kernels kernels;
  };

  Gpu& gpu_;
  bool planned_paired_;
  std::size_t partial_bytes_ = 0;
  mutable PerBuffer<std::atomic<const char*>> passed_;
  mutable std::mutex preparing_;
  mutable std::array<Variant, 2> variants_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Problem& problem, int device, bool paired) {
  return std::make_unique<CudaExecutor>(problem, Gpu::get(device), paired);
}

void precompile(const Problem& problem, int architecture, bool paired) {
  const Hardware hardware = hardware_of(architecture);
  const auto kernels = choose_kernels(make_schedule(problem, &hardware), hardware, paired);
  const auto stored = prepare_each(kernels, [&](const PassKernel& kernel) {
    return fill_cache(make_request(problem, kernel, architecture));
  });
  if (std::find(stored.begin(), stored.end(), false) != stored.end()) {
    throw Error(fmt::format(
        "kernel cache: cannot write to '{}'. Set TILEFFT_CACHE_DIR to a folder that you can write.",
        cache_directory().string()));
  }
}

SystemInfo system_info() {
  SystemInfo info;
  info.no_gpu_reason = driver_failure();
  for (int index = 0; index < gpu_count(); ++index) info.gpus.push_back(describe_gpu(index));
  info.compiler = describe_compiler();
  info.cache_directory = cache_directory().string();
  return info;
}

}  // namespace tilefft::cuda_backend
