// The GPU kernels' arithmetic, addresses and barriers, checked on the host under the sanitizers.
#include "cuda/host_jobs.hpp"
#include "cuda/host_kernel.hpp"
#include "planner/arguments.hpp"
#include "planner/kernel_literal.hpp"
#include "planner/twiddles.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

template <class Real>
void run_grid(const PassKernel& kernel, const Problem& problem, const Launch& launch,
              FiberOrder order) {
  const HostKernel body = host_kernels().at(to_literal(kernel));
  const auto table = kernel_table<Real>(kernel);
  const HostCallbacks callbacks{{problem.load}, {problem.store}};
  with_arguments<Real>(problem, launch, kernel.wide, table.data(), [&](const void* arguments) {
    for (long_index group = 0; group * kernel.items < launch.pass.batch.count; ++group) {
      std::vector shared(kernel.cluster, std::vector<char>(kernel.shared_bytes(), -1));
      const auto run_thread = [&](const HostBlock& block) {
        body({block, shared}, group * kernel.cluster + block.rank(), arguments, callbacks);
        // A block's shared memory goes with it.
        block.sync();
        if (block.thread() == 0)
          std::fill(shared[block.rank()].begin(), shared[block.rank()].end(), -1);
      };
      run_block(kernel.thread_count(), run_thread, order, kernel.cluster);
    }
  });
}

class HostKernels : public ::testing::TestWithParam<FiberOrder> {};

TEST_P(HostKernels, MatchTheReference) {
  int clusters = 0;
  int loading_ahead = 0;
  for (const Job& job : host_jobs()) {
    expect_correct(job, cpu(), [&](const View& input, const View& output, const Options& options) {
      const Problem problem = make_problem(input, output, options);
      const Hardware hardware = hardware_for(job);
      const Schedule schedule = make_schedule(problem, &hardware);
      std::vector<char> scratch(schedule.scratch_bytes, -1);
      const PerBuffer<char*> buffers{
          {static_cast<char*>(input.data), static_cast<char*>(output.data), scratch.data()}};
      std::map<std::size_t, PassKernel> chosen;
      for_each_launch(schedule, buffers, [&](const Launch& launch) {
        if (!chosen.contains(launch.index))
          chosen[launch.index] = host_kernel_for(job, launch.pass);
        const PassKernel& kernel = chosen[launch.index];
        loading_ahead += kernel.lines[0].loads_ahead ? 1 : 0;
        clusters += kernel.cluster > 1 ? 1 : 0;
        (kernel.is_double ? run_grid<double> : run_grid<float>)(kernel, problem, launch,
                                                                GetParam());
      });
    });
  }
  EXPECT_GE(clusters, 2);
  EXPECT_GE(loading_ahead, 1);
}

INSTANTIATE_TEST_SUITE_P(Threads, HostKernels,
                         ::testing::Values(FiberOrder::rising, FiberOrder::falling),
                         [](const auto& run) { return run.index == 0 ? "rising" : "falling"; });

}  // namespace
}  // namespace tilefft::testing
