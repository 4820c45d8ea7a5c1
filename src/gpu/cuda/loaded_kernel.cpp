#include "gpu/cuda/loaded_kernel.hpp"

#include <future>
#include <limits>

#include <fmt/format.h>

#include "gpu/cuda/disk_cache.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/plan/kernel_table.hpp"
#include "support/recent.hpp"

namespace tilefft::cuda_backend {
namespace {

Table upload_twiddles(const Gpu& gpu, const PassKernel& kernel) {
  return with_real(kernel.compute,
                   [&]<class Real>() { return upload_table(gpu, kernel_table<Real>(kernel)); });
}

/// Compiled for one length. Plans share it, and its tables, through a bounded cache.
class CachedKernel : public LoadedKernel {
 public:
  /// Its code is under a megabyte, and a table is about as large as its shared memory.
  virtual std::size_t bytes() const = 0;
};

class OwnKernel final : public CachedKernel {
 public:
  OwnKernel(const Gpu& gpu, const PassKernel& kernel, const CompileRequest& request)
      : gpu_(gpu),
        kernel_(kernel),
        threads_(kernel.thread_count()),
        shared_bytes_(kernel.shared_bytes()),
        module_(gpu, request),
        function_(module_.kernel("tilefft_pass", kernel.shared_bytes())),
        total_(kernel.sums() ? module_.kernel("tilefft_total", 0) : nullptr),
        table_(upload_twiddles(gpu, kernel)) {}

  std::size_t bytes() const override { return std::size_t{4} * shared_bytes_; }

  void launch(const Problem& problem, const Launch& launch, CUstream stream) const override {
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

 private:
  const Gpu& gpu_;
  PassKernel kernel_;
  unsigned threads_;
  unsigned shared_bytes_;
  Module module_;
  CUfunction function_;
  /// What follows it, in a pass that sums.
  CUfunction total_;
  /// It is freed first, which waits for the kernel's last launch.
  Table table_;
};

class LoadedRelay final : public CachedKernel {
 public:
  LoadedRelay(const Gpu& gpu, const RelayKernel& kernel, const CompileRequest& request)
      : kernel_(kernel),
        threads_(kernel.thread_count()),
        shared_bytes_(kernel.shared_bytes()),
        module_(gpu, request),
        function_(module_.kernel("tilefft_pass", kernel.shared_bytes())) {
    for (const PassKernel& pass : kernel.passes) tables_.push_back(upload_twiddles(gpu, pass));
  }

  std::size_t bytes() const override { return 4 * tables_.size() * shared_bytes_; }

  void launch(const Problem& problem, const Launch& launch, CUstream stream) const override {
    const auto count = static_cast<int>(tables_.size());
    RelayLaunch relay(problem, launch, kernel_, [&](std::size_t i) { return tables_[i].get(); });
    check(driver().cuMemsetD32Async(reinterpret_cast<CUdeviceptr>(launch.counters), 0,
                                    RelayOrder::counter_count(relay.order.ring, count), stream),
          "clear a relay's counters");
    launch_kernel(function_, ticket_count(relay.order, count), threads_, shared_bytes_, 1,
                  relay.arguments.data(), stream);
  }

 private:
  RelayKernel kernel_;
  unsigned threads_;
  unsigned shared_bytes_;
  Module module_;
  CUfunction function_;
  /// They are freed first, as above.
  std::vector<Table> tables_;
};

/// Only the table is the plan's own.
class KernelForAnyLength final : public LoadedKernel {
 public:
  KernelForAnyLength(const Gpu& gpu, const AnyLengthKernel& kernel, const CompileRequest& request)
      : kernel_(kernel),
        module_(kernel.form_class ? shared_module(gpu, request) : nullptr),
        function_((module_ ? *module_ : lasting_module(gpu, request))
                      .kernel("tilefft_pass", gpu.hardware().block_shared_bytes)),
        table_(with_real(kernel.compute, [&]<class Real>() {
          return upload_table(gpu, any_length_table<Real>(kernel));
        })) {}

  void launch(const Problem& problem, const Launch& launch, CUstream stream) const override {
    with_real(kernel_.compute, [&]<class Real>() {
      with_arguments<Real>(problem, launch, kernel_, table_.get(), [&](void* arguments) {
        launch_kernel(function_, kernel_.blocks, kernel_.shape.threads(), kernel_.shared_bytes, 1,
                      arguments, stream);
      });
    });
  }

 private:
  AnyLengthKernel kernel_;
  std::shared_ptr<const Module> module_;
  CUfunction function_;
  /// It is freed first, as above.
  Table table_;
};

auto& recent_kernels =
    *new Recent<std::pair<const Gpu*, CompileRequest>, std::shared_ptr<const CachedKernel>>(
        256, most_cached_bytes, [](const auto& loaded) { return loaded->bytes(); });

/// Calls `prepare(kernel, request)` for each kernel. Those with different code go in parallel,
/// since they may have to be compiled.
template <class Prepare>
auto prepare_each(const Problem& problem, const std::vector<KernelChoice>& kernels,
                  int architecture, const Prepare& prepare) {
  std::vector<CompileRequest> requests;
  requests.reserve(kernels.size());
  for (const KernelChoice& kernel : kernels)
    requests.push_back(make_request(problem, kernel, architecture));
  using Result = decltype(prepare(kernels[0], requests[0]));
  std::vector<std::future<Result>> pending;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const bool is_new = &*std::ranges::find(requests, requests[i]) == &requests[i];
    pending.push_back(std::async(i > 0 && is_new ? std::launch::async : std::launch::deferred,
                                 [&, i] { return prepare(kernels[i], requests[i]); }));
  }
  std::vector<Result> results;
  results.reserve(pending.size());
  for (auto& task : pending) results.push_back(task.get());
  return results;
}

}  // namespace

std::vector<std::shared_ptr<const LoadedKernel>> LoadedKernel::get_each(
    const Gpu& gpu, const Problem& problem, const std::vector<KernelChoice>& kernels) {
  const auto load = [&](const KernelChoice& choice,
                        const CompileRequest& request) -> std::shared_ptr<const LoadedKernel> {
    if (const auto* any = std::get_if<AnyLengthKernel>(&choice))
      return std::make_shared<const KernelForAnyLength>(gpu, *any, request);
    return recent_kernels.find_or_make(
        {&gpu, request}, [&]() -> std::shared_ptr<const CachedKernel> {
          if (const auto* relay = std::get_if<RelayKernel>(&choice))
            return std::make_shared<const LoadedRelay>(gpu, *relay, request);
          return std::make_shared<const OwnKernel>(gpu, std::get<PassKernel>(choice), request);
        });
  };
  return prepare_each(problem, kernels, gpu.hardware().architecture, load);
}

bool fill_cache_with(const Problem& problem, const std::vector<KernelChoice>& kernels,
                     int architecture) {
  const auto stored =
      prepare_each(problem, kernels, architecture,
                   [](const KernelChoice& /*kernel*/, const CompileRequest& request) {
                     return fill_cache(request);
                   });
  return std::find(stored.begin(), stored.end(), false) == stored.end();
}

void check_grid(Passes launch, const KernelChoice& choice) {
  // A relay is planned only where it has few enough tickets.
  if (launch.size() > 1) return;
  const Pass& pass = launch[0];
  constexpr long_index most = std::numeric_limits<int>::max();
  const auto* own = std::get_if<PassKernel>(&choice);
  const long_index blocks =
      own != nullptr ? grid_of(pass, *own, 1).blocks : std::get<AnyLengthKernel>(choice).blocks;
  if (blocks <= most) return;
  throw Unsupported(fmt::format(
      "input: a pass has {} lines or planes, more than the {} of one launch. Split the batch.",
      pass.batch.count,
      own != nullptr ? most / own->cluster * own->items
                     : most * std::get<AnyLengthKernel>(choice).shape.lines()));
}

}  // namespace tilefft::cuda_backend
