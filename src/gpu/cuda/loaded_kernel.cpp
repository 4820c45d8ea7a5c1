#include "gpu/cuda/loaded_kernel.hpp"

#include <future>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "gpu/cuda/disk_cache.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/plan/kernel_literal.hpp"
#include "gpu/plan/kernel_table.hpp"
#include "support/recent.hpp"

namespace tilefft::cuda_backend {
namespace {

using SharedKernel = std::shared_ptr<const LoadedKernel>;

/// A kernel's code is under a megabyte, and its table is about as large as its shared memory.
auto& recent_kernels = *new Recent<std::pair<const Gpu*, CompileRequest>, SharedKernel>(
    256, 256 << 20, [](const SharedKernel& loaded) { return loaded->table_bytes(); });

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

}  // namespace

std::shared_ptr<const LoadedKernel> LoadedKernel::get(const Gpu& gpu, const Problem& problem,
                                                      const PassKernel& kernel) {
  const CompileRequest request = make_request(problem, kernel, gpu.hardware().architecture);
  return recent_kernels.find_or_make(
      {&gpu, request}, [&] { return std::make_shared<const LoadedKernel>(gpu, kernel, request); });
}

std::vector<std::shared_ptr<const LoadedKernel>> LoadedKernel::get_each(
    const Gpu& gpu, const Problem& problem, const std::vector<PassKernel>& kernels) {
  return prepare_each(kernels, [&](const PassKernel& kernel) { return get(gpu, problem, kernel); });
}

bool fill_cache_with(const Problem& problem, const std::vector<PassKernel>& kernels,
                     int architecture) {
  const auto stored = prepare_each(kernels, [&](const PassKernel& kernel) {
    return fill_cache(make_request(problem, kernel, architecture));
  });
  return std::find(stored.begin(), stored.end(), false) == stored.end();
}

LoadedKernel::LoadedKernel(const Gpu& gpu, const PassKernel& kernel, const CompileRequest& request)
    : gpu_(gpu),
      kernel_(kernel),
      threads_(kernel.thread_count()),
      shared_bytes_(kernel.shared_bytes()),
      module_(gpu, request),
      function_(module_.kernel("tilefft_pass", kernel.shared_bytes())),
      total_(kernel.sums() ? module_.kernel("tilefft_total", 0) : nullptr),
      table_(with_real(kernel.compute, [&]<class Real>() {
        return upload_table(gpu, kernel_table<Real>(kernel));
      })) {}

void LoadedKernel::launch(const Problem& problem, const Launch& launch, CUstream stream) const {
  const LaunchGrid grid = grid_of(launch.pass, kernel_, gpu_.multiprocessors());
  const auto start = [&](void* arguments) {
    launch_kernel(function_, grid.blocks, threads_, shared_bytes_, kernel_.cluster, arguments,
                  stream);
    if (total_ != nullptr)
      launch_kernel(total_, grid.total_blocks, total_threads, 0, 1, arguments, stream);
  };
  with_real(kernel_.compute, [&]<class Real>() {
    with_arguments<Real>(problem, launch, kernel_, grid, table_.get(), start);
  });
}

void check_grid(const Pass& pass, const PassKernel& kernel) {
  if (grid_of(pass, kernel, 1).blocks <= std::numeric_limits<int>::max()) return;
  throw Unsupported(fmt::format(
      "input: a pass has {} lines or planes, more than the {} of one launch. Split the batch.",
      pass.batch.count,
      long_index{std::numeric_limits<int>::max()} / kernel.cluster * kernel.items));
}

}  // namespace tilefft::cuda_backend
