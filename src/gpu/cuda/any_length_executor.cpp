// Runs a schedule on the kernel whose length is a run-time value. A plan then costs only its
// tables.
#include <map>

#include "gpu/cuda/captured.hpp"
#include "gpu/cuda/gpu_executor.hpp"
#include "gpu/cuda/module.hpp"
#include "gpu/plan/any_length.hpp"

namespace tilefft::cuda_backend {
namespace {

CUfunction any_length_kernel(const Gpu& gpu, bool is_double) {
  static std::mutex mutex;
  // Never unloaded: there are two for each GPU, and at exit the driver may have gone first.
  static auto& kernels = *new std::map<std::pair<const Gpu*, bool>, CUfunction>;
  const std::lock_guard lock(mutex);
  CUfunction& kernel = kernels[{&gpu, is_double}];
  if (kernel != nullptr) return kernel;
  const auto module = std::make_shared<const Module>(
      gpu, any_length_request(is_double, gpu.hardware().architecture));
  keep_forever(module);
  return kernel = module->kernel("tilefft_pass", gpu.hardware().block_shared_bytes);
}

template <class Real>
class AnyLengthExecutor final : public GpuExecutor {
 public:
  AnyLengthExecutor(const Problem& problem, Gpu& gpu)
      : GpuExecutor(problem, make_schedule(problem, linewise_model()), gpu),
        kernel_(any_length_kernel(gpu, problem.is_double)) {
    for (const Sweep& sweep : schedule().sweeps) {
      for (const Pass& pass : sweep.passes) {
        const AnyLengthShape& shape = shapes_.emplace_back(any_length_shape(pass, gpu.hardware()));
        work_bytes_ = std::max(work_bytes_, work_bytes(pass, shape));
        // Every sweep has the same lines, in different numbers.
        if (tables_.size() < sweep.passes.size())
          tables_.push_back(upload_table(gpu, any_length_table<Real>(pass.legs[0].form, shape)));
      }
    }
  }

  std::size_t scratch_bytes() const override { return schedule().scratch_bytes + work_bytes_; }

  std::string describe(std::size_t pass) const override {
    return tilefft::describe(shapes_[pass], schedule().sweeps[0].passes[pass].legs[0].form);
  }

 private:
  void launch_all(const PerBuffer<char*>& buffers, Stream stream, bool captured) const override {
    const bool paired = is_paired(problem(), buffers);
    for_each_launch(schedule(), buffers, [&](const Launch& launch) {
      const AnyLengthShape& shape = shapes_[launch.index];
      const Table& table = tables_[launch.index % tables_.size()];
      if (captured) keep_forever(table);
      auto arguments = any_length_arguments<Real>(problem(), launch, shape, paired, table.get());
      launch_kernel(kernel_, shape.blocks, shape.lines * shape.line_threads,
                    shape.in_shared ? shape.block_values() * launch.pass.complex_bytes() : 0, 1,
                    &arguments, stream);
    });
  }

  CUfunction kernel_;
  std::vector<AnyLengthShape> shapes_;
  std::vector<Table> tables_;
  std::size_t work_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_any_length_executor(const Problem& problem, Gpu& gpu) {
  if (problem.is_double) return std::make_unique<AnyLengthExecutor<double>>(problem, gpu);
  return std::make_unique<AnyLengthExecutor<float>>(problem, gpu);
}

}  // namespace tilefft::cuda_backend
