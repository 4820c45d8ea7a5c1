#include "gpu/cuda/module.hpp"

#include <map>

#include "gpu/cuda/disk_cache.hpp"
#include "support/recent.hpp"

namespace tilefft::cuda_backend {
namespace {

/// It is loaded under a lock of its own, so that different modules compile side by side.
class LateModule {
 public:
  const Module& get(const Gpu& gpu, const CompileRequest& request) {
    const std::lock_guard lock(loading_);
    if (!module_) module_.emplace(gpu, request);
    return *module_;
  }

 private:
  std::mutex loading_;
  std::optional<Module> module_;
};

/// A module's code is under a megabyte.
auto& recent_modules =
    *new Recent<std::pair<const Gpu*, CompileRequest>, std::shared_ptr<LateModule>>(
        128, 128 << 20, [](const auto& /*module*/) { return std::size_t{1} << 20; });

}  // namespace

Module::Module(const Gpu& gpu, const CompileRequest& request) : gpu_(gpu) {
  const Gpu::Setup setup(gpu);
  const std::optional<std::string> cached = read_cached(request);
  if (cached && driver().cuModuleLoadData(&module_, cached->data()) == CUDA_SUCCESS) return;
  const std::string cubin = compile(request);
  write_cached(request, cubin);
  check(gpu.with_room([&] { return driver().cuModuleLoadData(&module_, cubin.data()); }),
        "load a kernel");
}

Module::~Module() {
  clean_up(gpu_, [&] { driver().cuModuleUnload(module_); });
}

CUfunction Module::kernel(const char* name, int shared_bytes) const {
  const Gpu::Setup setup(gpu_);
  CUfunction function = nullptr;
  check(driver().cuModuleGetFunction(&function, module_, name), "find a kernel");
  check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    shared_bytes),
        "reserve shared memory");
  return function;
}

const Module& lasting_module(const Gpu& gpu, const CompileRequest& request) {
  static std::mutex mutex;
  // At exit the driver may have gone first.
  static auto& modules = *new std::map<std::pair<const Gpu*, std::vector<std::string>>, LateModule>;
  std::unique_lock lock(mutex);
  LateModule& late = modules[{&gpu, request.options}];
  lock.unlock();
  return late.get(gpu, request);
}

std::shared_ptr<const Module> shared_module(const Gpu& gpu, const CompileRequest& request) {
  const auto late =
      recent_modules.find_or_make({&gpu, request}, [] { return std::make_shared<LateModule>(); });
  return {late, &late->get(gpu, request)};
}

Table allocate_table(const Gpu& gpu, std::size_t bytes) {
  return {gpu.allocate(bytes), [&gpu](void* address) { gpu.release(address); }};
}

template <class Value>
Table upload_table(const Gpu& gpu, std::vector<Value> values) {
  if (values.empty()) values.resize(1);
  Table table = allocate_table(gpu, values.size() * sizeof(Value));
  gpu.upload(table.get(), values.data(), values.size() * sizeof(Value));
  return table;
}

template Table upload_table(const Gpu&, std::vector<tile::complex<float>>);
template Table upload_table(const Gpu&, std::vector<tile::complex<double>>);

void launch_kernel(CUfunction kernel, long_index blocks, unsigned threads, unsigned shared_bytes,
                   unsigned cluster, void* arguments, CUstream stream) {
  if (cluster == 1) {
    return check(driver().cuLaunchKernel(kernel, static_cast<unsigned>(blocks), 1, 1, threads, 1, 1,
                                         shared_bytes, stream, &arguments, nullptr),
                 "launch a kernel");
  }
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  attribute.value.clusterDim = {cluster, 1, 1};
  const CUlaunchConfig config{
      static_cast<unsigned>(blocks), 1, 1, threads, 1, 1, shared_bytes, stream, &attribute, 1};
  check(driver().cuLaunchKernelEx(&config, kernel, &arguments, nullptr), "launch a kernel");
}

}  // namespace tilefft::cuda_backend
