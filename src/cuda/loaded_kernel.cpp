#include "cuda/loaded_kernel.hpp"

#include <limits>

#include <fmt/format.h>

#include "cuda/backend.hpp"
#include "cuda/disk_cache.hpp"
#include "planner/arguments.hpp"
#include "planner/twiddles.hpp"
#include "problem/recent.hpp"

namespace tilefft::cuda_backend {
namespace {

constexpr std::size_t kernels_kept = 256;

template <class Real>
void upload_table(const Gpu& gpu, const PassKernel& kernel, void*& address) {
  auto table = kernel_table<Real>(kernel);
  // Never empty, because freeing it is what waits for the kernel's last launch.
  if (table.empty()) table.resize(1);
  const std::size_t bytes = table.size() * sizeof(table[0]);
  address = allocate(gpu.index(), bytes);
  upload(gpu.index(), address, table.data(), bytes);
}

}  // namespace

std::shared_ptr<const LoadedKernel> LoadedKernel::get(const Gpu& gpu, const Problem& problem,
                                                      const PassKernel& kernel) {
  using Cache = Recent<std::pair<int, CompileRequest>, std::shared_ptr<const LoadedKernel>>;
  // Never destroyed: at exit the driver may have gone first.
  static Cache& cache = *new Cache(kernels_kept);
  const CompileRequest request = make_request(problem, kernel, gpu.hardware().architecture);
  return cache.find_or_make({gpu.index(), request}, [&] {
    std::shared_ptr<LoadedKernel> loaded(new LoadedKernel(gpu, kernel));
    loaded->load(request);
    return loaded;
  });
}

LoadedKernel::LoadedKernel(const Gpu& gpu, const PassKernel& kernel)
    : gpu_(gpu),
      kernel_(kernel),
      threads_(kernel.thread_count()),
      shared_bytes_(kernel.shared_bytes()) {}

void LoadedKernel::load(const CompileRequest& request) {
  const Gpu::Setup setup(gpu_);
  const std::optional<std::string> cached = read_cached(request);
  if (!cached || driver().cuModuleLoadData(&module_, cached->data()) != CUDA_SUCCESS) {
    const std::string cubin = compile(request);
    write_cached(request, cubin);
    check(driver().cuModuleLoadData(&module_, cubin.data()), "load a kernel");
  }
  check(driver().cuModuleGetFunction(&function_, module_, "tilefft_pass"), "find a kernel");
  if (kernel_.sums())
    check(driver().cuModuleGetFunction(&total_, module_, "tilefft_total"), "find a kernel");
  check(driver().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    static_cast<int>(shared_bytes_)),
        "reserve shared memory");
  (kernel_.is_double ? upload_table<double> : upload_table<float>)(gpu_, kernel_, table_);
}

LoadedKernel::~LoadedKernel() {
  release(gpu_.index(), table_);
  try {
    const Gpu::Setup setup(gpu_);
    if (module_ != nullptr) driver().cuModuleUnload(module_);
  } catch (const Error&) {
    // The context is gone, and the module with it.
  }
}

void LoadedKernel::launch(const Problem& problem, const Launch& launch, CUstream stream) const {
  CUlaunchAttribute cluster{};
  cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  cluster.value.clusterDim = {static_cast<unsigned>(kernel_.cluster), 1, 1};
  const Grid grid = grid_of(launch.pass, kernel_, gpu_.multiprocessors());
  const CUlaunchConfig config{
      static_cast<unsigned>(grid.blocks), 1, 1, threads_, 1, 1, shared_bytes_, stream, &cluster,
      kernel_.cluster > 1 ? 1U : 0U};
  const auto start = [&](void* arguments) {
    check(driver().cuLaunchKernelEx(&config, function_, &arguments, nullptr), "launch a kernel");
    if (total_ == nullptr) return;
    const CUlaunchConfig total{
        static_cast<unsigned>(grid.total_blocks), 1, 1, total_threads, 1, 1, 0, stream, nullptr, 0};
    check(driver().cuLaunchKernelEx(&total, total_, &arguments, nullptr), "launch a kernel");
  };
  if (kernel_.is_double) {
    with_arguments<double>(problem, launch, kernel_, grid, table_, start);
  } else {
    with_arguments<float>(problem, launch, kernel_, grid, table_, start);
  }
}

void LoadedKernel::keep_forever() const {
  if (!kept_.test_and_set()) self_ = shared_from_this();
}

void check_grid(const Pass& pass, const PassKernel& kernel) {
  if (grid_of(pass, kernel, 1).blocks <= std::numeric_limits<int>::max()) return;
  throw Unsupported(fmt::format(
      "input: a pass has {} lines or planes, more than the {} of one launch. Split the batch.",
      pass.batch.count,
      long_index{std::numeric_limits<int>::max()} / kernel.cluster * kernel.items));
}

}  // namespace tilefft::cuda_backend
