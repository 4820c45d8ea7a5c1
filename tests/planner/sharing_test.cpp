// Data of changing lengths must soon need no new GPU kernel. Nothing here is compiled.
#include <cmath>
#include <set>

#include "gpu/plan/effort.hpp"
#include "gpu/plan/kernel_literal.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

/// The different kernels of 100 jobs. `job_for` takes what draws a length over two decades.
int kernels_of(const auto& job_for) {
  Random random(1);
  const auto length = [&](double least) {
    return std::llround(least * std::pow(10, 1 + static_cast<double>(random.real())));
  };
  std::set<std::string> kernels;
  for (int trial = 0; trial < 100; ++trial) {
    const Job job = job_for(length);
    Problem problem = make_problem(job.input, job.output, job.options);
    if (problem.effort != Effort::quick) problem.effort = Effort::shared;
    const Schedule schedule = gpu_schedule(problem, hardware_of(90));
    for (const Pass& pass : schedule.loops[0].passes) {
      const KernelChoice choice = choose_kernel(problem, {&pass, 1}, hardware_of(90));
      const auto* any = std::get_if<AnyLengthKernel>(&choice);
      kernels.insert(any == nullptr    ? to_literal(std::get<PassKernel>(choice))
                     : any->form_class ? to_literal(*any->form_class)
                                       : "");
    }
  }
  return static_cast<int>(kernels.size());
}

Job convolution_of(const Dims& signal, const Dims& kernel) {
  Options options = convolution_job(View(nullptr, DType::float32, signal, {}, cuda()), kernel, true,
                                    {.effort = Effort::shared});
  options.filter = View(nullptr, DType::complex64, {1});
  return packed_job(DType::float32, signal, options);
}

TEST(KernelSharing, LongLinesOfAnyLengthNeedFewKernels) {
  EXPECT_LE(kernels_of([](const auto& length) {
              return packed_job(DType::float32, {length(20000)}, {.kind = Kind::r2c});
            }),
            8);
}

TEST(KernelSharing, PadsOfAnyExtentNeedFewKernels) {
  EXPECT_LE(kernels_of([](const auto& length) {
              return packed_job(DType::float32, {512, length(40)},
                                {.axes = {1}, .size = {4096}, .kind = Kind::r2c});
            }),
            4);
}

TEST(KernelSharing, ConvolutionsOfAnyLengthNeedFewKernels) {
  EXPECT_LE(kernels_of([](const auto& length) { return convolution_of({length(20000)}, {101}); }),
            3);
  EXPECT_LE(kernels_of([](const auto& length) {
              return convolution_of({length(40), length(40)}, {31, 31});
            }),
            4);
}

TEST(KernelSharing, PlansRoundLengthsAndHugeJobsKeepTheirOwn) {
  const auto kernels = [](const Dims& shape, const Dims& axes, Effort effort) {
    const Job job = packed_job(DType::complex64, shape, {.axes = axes});
    Problem problem = make_problem(job.input, job.output, job.options);
    problem.effort = effort;
    return kernels_for(problem);
  };
  EXPECT_EQ(kernels({512, 1001}, {1}, Effort::automatic), Kernels::own);
  EXPECT_EQ(kernels({512, 1001}, {1}, Effort::shared), Kernels::for_any_length);
  EXPECT_EQ(kernels({65536, 1001}, {1}, Effort::shared), Kernels::own);
  EXPECT_EQ(kernels({512, 1000}, {1}, Effort::shared), Kernels::for_any_extent);
  EXPECT_EQ(kernels({1080, 1920}, {0, 1}, Effort::shared), Kernels::for_any_extent);
}

}  // namespace
}  // namespace tilefft::testing
