// Runs a schedule on the kernel whose length is a run-time value. A plan then costs only its
// tables.
#include "gpu/cuda/gpu_executor.hpp"
#include "gpu/cuda/module.hpp"
#include "gpu/plan/any_length.hpp"
#include "runtime/captured.hpp"

namespace tilefft::cuda_backend {
namespace {

template <class Real>
class AnyLengthExecutor final : public GpuExecutor {
 public:
  AnyLengthExecutor(const Problem& problem, const Gpu& gpu)
      : GpuExecutor(problem, make_schedule(problem, linewise_model()), gpu),
        kernel_(
            lasting_module(gpu, any_length_request(problem.compute, gpu.hardware().architecture))
                .kernel("tilefft_pass", gpu.hardware().block_shared_bytes)) {
    for (const ChunkLoop& loop : schedule().loops) {
      for (const Pass& pass : loop.passes) {
        const AnyLengthShape& shape = shapes_.emplace_back(any_length_shape(pass, gpu.hardware()));
        work_bytes_ = std::max(work_bytes_, work_bytes(pass, shape));
        // Every loop has the same lines, in different numbers.
        if (tables_.size() < loop.passes.size())
          tables_.push_back(upload_table(gpu, any_length_table<Real>(pass.legs[0].form, shape)));
      }
    }
  }

  std::size_t scratch_bytes() const override { return schedule().scratch_bytes + work_bytes_; }

  std::string describe(std::size_t pass) const override {
    return tilefft::describe(shapes_[pass], schedule().loops[0].passes[pass].legs[0].form);
  }

 private:
  void launch_all(RunArrays& arrays, Stream stream, bool captured) const override {
    const bool paired = is_paired(problem(), arrays);
    for_each_launch(schedule(), arrays, [&](const Launch& launch) {
      const AnyLengthShape& shape = shapes_[launch.index];
      const Table& table = tables_[launch.index % tables_.size()];
      if (captured) keep_forever(table);
      auto arguments = any_length_arguments<Real>(launch, shape, paired, table.get());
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

std::unique_ptr<Executor> make_any_length_executor(const Problem& problem, const Gpu& gpu) {
  return with_real(problem.compute, [&]<class Real>() -> std::unique_ptr<Executor> {
    return std::make_unique<AnyLengthExecutor<Real>>(problem, gpu);
  });
}

}  // namespace tilefft::cuda_backend
