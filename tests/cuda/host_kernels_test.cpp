// The GPU kernels' arithmetic, addresses and barriers, checked on the host under the sanitizers.
#include "cuda/host_jobs.hpp"
#include "cuda/host_kernel.hpp"
#include "gpu/kernels/any_length.hpp"
#include "gpu/kernels/direct_sum.hpp"
#include "gpu/plan/any_length.hpp"
#include "gpu/plan/gpu_model.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/plan/kernel_literal.hpp"
#include "gpu/plan/kernel_table.hpp"
#include "signal/direct_convolution.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

template <class Real>
void run_grid(const PassKernel& kernel, const Problem& problem, Launch launch, FiberOrder order) {
  const HostKernel body = host_kernels().at(to_literal(kernel));
  const auto table = kernel_table<Real>(kernel);
  const HostCallbacks callbacks{{launch.steps.load}, {launch.steps.store}};
  // A single block's worth of streams, so that each takes many turns.
  PassKernel lone = kernel;
  lone.resident_blocks = 1;
  const LaunchGrid grid = grid_of(launch.pass, lone, launch.pass.terms.count > 10000 ? 1 : 2);
  std::vector<char> partial(grid.partial_bytes, -1);
  launch.spare = partial.data();
  auto chirp = scrambled_chirp_spectrum<Real>(launch.pass.chirp, launch.pass.chirp_factors);
  launch.chirp = reinterpret_cast<char*>(chirp.data());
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
      const Schedule schedule = make_schedule(problem, GpuModel(hardware));
      std::vector<char> scratch(schedule.scratch_bytes, -1);
      std::map<std::size_t, PassKernel> chosen;
      RunArrays arrays = arrays_of(placed, problem, scratch.data());
      for_each_launch(schedule, arrays, [&](const Launch& launch) {
        if (!chosen.contains(launch.index))
          chosen[launch.index] = host_kernel_for(job, launch.pass);
        const PassKernel& kernel = chosen[launch.index];
        loading_ahead += kernel.lines[0].loads_ahead ? 1 : 0;
        clusters += kernel.cluster > 1 ? 1 : 0;
        (kernel.compute == Scalar::float64 ? run_grid<double>
                                           : run_grid<float>)(kernel, problem, launch, GetParam());
      });
    });
  }
  EXPECT_GE(clusters, 2);
  EXPECT_GE(loading_ahead, 1);
}

template <class Real>
void run_at_any_length(const Job& job, const Hardware& hardware, FiberOrder order) {
  const Problem problem = problem_of(job);
  const Schedule schedule = make_schedule(problem, linewise_model());
  std::vector<char> scratch(schedule.scratch_bytes, -1);
  RunArrays arrays = arrays_of(job, problem, scratch.data());
  for_each_launch(schedule, arrays, [&](Launch launch) {
    const AnyLengthShape shape = any_length_shape(launch.pass, hardware);
    const auto table = any_length_table<Real>(launch.pass.legs[0].form, shape);
    std::vector<char> work(work_bytes(launch.pass, shape), -1);
    launch.spare = work.data();
    const auto arguments =
        any_length_arguments<Real>(launch, shape, is_paired(problem, arrays), table.data());
    for (int index = 0; index < shape.blocks; ++index) {
      std::vector<tile::complex<Real>> shared(shape.in_shared ? shape.block_values() : 0);
      run_block(
          shape.lines * shape.line_threads,
          [&](const HostBlock& block) {
            kernels::transform_any_length(block, index, arguments, shared.data());
          },
          order);
    }
  });
}

TEST_P(HostKernels, TheOneForAnyLengthMatchesTheReference) {
  for (int seed = 0; seed < 20; ++seed) {
    const Job job = random_job(seed, {.any_length = true, .windows = seed % 2 == 0});
    Hardware hardware = hardware_of(90);
    if (seed % 3 == 0) hardware.block_shared_bytes = 0;
    expect_correct(job, cpu(), [&](const Job& placed) {
      (problem_of(job).compute == Scalar::float64
           ? run_at_any_length<double>
           : run_at_any_length<float>)(placed, hardware, GetParam());
    });
  }
}

TEST_P(HostKernels, ADirectSumMatchesTheCpus) {
  for (const auto& [parts, poisoned] : {std::pair{1, false}, {3, false}, {1, true}}) {
    std::vector<double> samples(3 * 500);
    std::vector<double> taps(2 * 150);
    for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = static_cast<double>(i * i % 17);
    for (std::size_t i = 0; i < taps.size(); ++i) taps[i] = static_cast<double>(i % 5);
    if (poisoned) taps[140] = HUGE_VAL;
    std::vector<double> expected(4 * 649);
    std::vector<double> actual(expected.size());
    const View signal(samples.data(), {3, 500});
    const View kernel(taps.data(), {2, 150});
    correlate(signal, kernel, {expected.data(), {4, 649}}, {.method = ConvolutionMethod::direct});

    kernels::DirectArguments arguments{
        describe_direct_sum(signal, kernel, {actual.data(), {4, 649}}, {0, 1}, {0, 0}, true),
        parts};
    std::vector<double> partial(arguments.runs() * parts * kernels::direct_results);
    arguments.partial = partial.data();
    std::vector<std::vector<char>> unused;
    std::vector<double> votes(1);
    std::vector<double> shared(kernels::direct_shared_values);
    const auto launch = [&](long_index blocks, const auto& body) {
      for (long_index index = 0; index < blocks; ++index) {
        run_block(
            kernels::direct_threads,
            [&](const HostBlock& block) {
              body(HostCluster{block, unused, votes}, index);
            },
            GetParam());
      }
    };
    launch(arguments.runs() * parts, [&](const HostCluster& block, long_index index) {
      kernels::sum_directly(block, index, arguments, shared.data());
    });
    launch(parts > 1 ? arguments.runs() : 0, [&](const HostCluster& block, long_index index) {
      kernels::add_parts<double>(block, index, arguments);
    });
    EXPECT_THAT(actual, ::testing::Pointwise(::testing::NanSensitiveDoubleEq(), expected));
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, HostKernels,
                         ::testing::Values(FiberOrder::rising, FiberOrder::falling),
                         [](const auto& run) { return run.index == 0 ? "rising" : "falling"; });

}  // namespace
}  // namespace tilefft::testing
