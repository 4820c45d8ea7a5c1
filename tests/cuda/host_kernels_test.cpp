// The GPU kernels' arithmetic, addresses and barriers, checked on the host under the sanitizers.
#include "cuda/host_jobs.hpp"
#include "cuda/host_kernel.hpp"
#include "planner/kernel_literal.hpp"
#include "planner/twiddles.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

void launch(const LineKernel& kernel, const Pass& pass, const char* source, char* sink,
            FiberOrder order) {
  const HostKernel body = host_kernels().at(to_literal(kernel));
  const auto floats = kernel_table<float>(kernel);
  const auto doubles = kernel_table<double>(kernel);
  const void* table = kernel.is_double ? static_cast<const void*>(doubles.data()) : floats.data();
  const LineArguments arguments{source, sink, table, pass.factors, pass.stride, pass.batch};
  for (long_index group = 0; group * kernel.fft.lines < pass.batch.count; ++group) {
    std::vector<unsigned char> shared(kernel.shared_bytes(), 0xFF);
    run_block(
        kernel.fft.thread_count(),
        [&](const HostBlock& block) { body(block, group, arguments, shared.data()); }, order);
  }
}

void run_on_host(const View& input, const View& output, const Options& options, FiberOrder order) {
  const Problem problem = make_problem(input, output, options);
  const Schedule schedule = make_schedule(problem);
  const bool paired = is_paired(problem, input.data, output.data);
  std::vector<char> scratch(schedule.scratch_bytes, -1);
  std::map<std::size_t, LineKernel> chosen;
  for_each_pass(schedule,
                {{static_cast<char*>(input.data), static_cast<char*>(output.data), scratch.data()}},
                [&](std::size_t index, const Pass& pass, const char* source, char* sink) {
                  if (!chosen.contains(index)) chosen[index] = host_kernel_for(pass, paired);
                  launch(chosen[index], pass, source, sink, order);
                });
}

class HostKernels : public ::testing::TestWithParam<FiberOrder> {};

TEST_P(HostKernels, MatchTheReference) {
  for (const Job& job : host_jobs()) {
    expect_correct(job, cpu(), [](const View& input, const View& output, const Options& options) {
      run_on_host(input, output, options, GetParam());
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, HostKernels,
                         ::testing::Values(FiberOrder::rising, FiberOrder::falling),
                         [](const auto& run) { return run.index == 0 ? "rising" : "falling"; });

}  // namespace
}  // namespace tilefft::testing
