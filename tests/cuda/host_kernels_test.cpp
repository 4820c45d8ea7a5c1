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
void run_grid(const PassKernel& kernel, const Problem& problem, Launch launch, FiberOrder order) {
  const HostKernel body = host_kernels().at(to_literal(kernel));
  const auto table = kernel_table<Real>(kernel);
  const HostCallbacks callbacks{{problem.load}, {problem.store}};
  // A single block's worth of streams, so that each takes many turns.
  PassKernel lone = kernel;
  lone.resident_blocks = 1;
  const Grid grid = grid_of(launch.pass, lone, launch.pass.terms.count > 10000 ? 1 : 2);
  std::vector<char> partial(grid.partial_bytes, -1);
  launch.spare = partial.data();
  with_arguments<Real>(problem, launch, kernel, grid, table.data(), [&](const void* arguments) {
    const auto run_blocks = [&](long_index blocks, int threads, int bytes, bool totals) {
      for (long_index first = 0; first < blocks; first += kernel.cluster) {
        std::vector shared(kernel.cluster, std::vector<char>(bytes, -1));
        std::vector<double> shuffled(threads + Hardware::warp);
        const auto run_thread = [&](const HostBlock& block) {
          body({block, shared, shuffled}, first + block.rank(), arguments, callbacks, totals);
          // A block's shared memory goes with it.
          block.sync();
          if (block.thread() == 0)
            std::fill(shared[block.rank()].begin(), shared[block.rank()].end(), -1);
        };
        run_block(threads, run_thread, order, kernel.cluster);
      }
    };
    run_blocks(grid.blocks, kernel.thread_count(), kernel.shared_bytes(), false);
    run_blocks(grid.total_blocks, total_threads, total_threads * kernel.complex_bytes(), true);
  });
}

class HostKernels : public ::testing::TestWithParam<FiberOrder> {};

TEST_P(HostKernels, MatchTheReference) {
  int clusters = 0;
  int loading_ahead = 0;
  for (const Job& job : host_jobs()) {
    expect_correct(job, cpu(), [&](const Job& placed) {
      const Problem problem = problem_of(placed);
      const Hardware hardware = hardware_for(job);
      const Schedule schedule = make_schedule(problem, &hardware);
      std::vector<char> scratch(schedule.scratch_bytes, -1);
      const PerBuffer<char*> buffers{{static_cast<char*>(placed.input.data),
                                      static_cast<char*>(placed.output.data), scratch.data(),
                                      static_cast<char*>(placed.second.value_or(View{}).data)}};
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
