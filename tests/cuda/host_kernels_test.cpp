// The GPU kernels' arithmetic, addresses and barriers, checked on the host under the sanitizers.
#include "cuda/host_jobs.hpp"
#include "cuda/host_kernel.hpp"
#include "cuda/relay_on_host.hpp"
#include "gpu/kernels/any_job.hpp"
#include "gpu/kernels/direct_sum.hpp"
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
          body({block, shared, shuffled}, {static_cast<unsigned>(first + block.rank()), totals},
               arguments, callbacks);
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

/// With rising threads one block is resident, and with falling ones all are.
template <class Real>
void run_grid(const RelayKernel& relay, const Problem& problem, Launch launch, FiberOrder order) {
  const HostCallbacks callbacks{{launch.steps.load}, {launch.steps.store}};
  auto chirp = scrambled_chirp_spectrum<Real>(launch.pass.chirp, launch.pass.chirp_factors);
  launch.find_chirps([&](const Pass& /*pass*/) { return reinterpret_cast<char*>(chirp.data()); });
  RelayOrder tickets = order_of(launch.passes(), relay);
  tickets.backwards = order == FiberOrder::falling;
  std::vector<std::vector<tile::complex<Real>>> tables;
  std::vector<HostKernel> bodies;
  for (const PassKernel& kernel : relay.passes) {
    tables.push_back(kernel_table<Real>(kernel));
    bodies.push_back(host_kernels().at(to_literal(kernel)));
  }
  const auto run_task = [&](const RelayTask& task) {
    const PassKernel& kernel = relay.passes[task.pass];
    const Launch& own = task.pass == 0 ? launch : launch.followers[task.pass - 1];
    with_arguments<Real>(
        problem, own, kernel, {}, tables[task.pass].data(), [&](const void* arguments) {
          std::vector shared(1, std::vector<char>(kernel.shared_bytes(), -1));
          std::vector<double> shuffled(kernel.thread_count() + Hardware::warp);
          const auto run_thread = [&](const HostBlock& block) {
            bodies[task.pass]({block, shared, shuffled}, {.order = &tickets, .task = task},
                              arguments, callbacks);
          };
          run_block(kernel.thread_count(), run_thread, order);
        });
  };
  play_relay(tickets, static_cast<int>(bodies.size()), order == FiberOrder::rising ? 1 : SIZE_MAX,
             run_task);
}

template <class Real>
void run_grid(const AnyLengthKernel& kernel, const Problem& problem, Launch launch,
              FiberOrder order) {
  const auto table = any_length_table<Real>(kernel);
  const HostCallbacks callbacks{{launch.steps.load}, {launch.steps.store}};
  auto chirp = scrambled_chirp_spectrum<Real>(launch.pass.chirp, launch.pass.chirp_factors);
  launch.chirp = reinterpret_cast<char*>(chirp.data());
  const HostKernel body = kernel.form_class ? host_kernels().at(class_name(kernel)) : nullptr;
  const int threads = kernel.shape.threads();
  ASSERT_LE(threads, any_length_threads(sizeof(Real)));
  with_arguments<Real>(problem, launch, kernel, table.data(), [&](const void* arguments) {
    for (unsigned index = 0; index < kernel.blocks; ++index) {
      std::vector shared(1, std::vector<char>(kernel.shared_bytes, -1));
      std::vector<double> unused;
      const auto run_thread = [&](const HostBlock& block) {
        if (body != nullptr) return body({block, shared, unused}, {index}, arguments, callbacks);
        if (kernel.form.sum.used) {
          return kernels::sum_any_points(block, index, threads,
                                         *static_cast<const SumArguments<Real>*>(arguments),
                                         shared[0].data());
        }
        (problem.is_trig()
             ? kernels::transform_any_job<true, Real, HostBlock>
             : kernels::transform_any_job<false, Real,
                                          HostBlock>)(block, index,
                                                      *static_cast<const AnyLengthArguments<Real>*>(
                                                          arguments),
                                                      shared[0].data());
      };
      run_block(threads, run_thread, order);
    }
  });
}

class HostKernels : public ::testing::TestWithParam<FiberOrder> {
 protected:
  /// Runs a job as the GPU would, and notes its kernels.
  Transform on_host() {
    return [this](const Job& job) {
      const Problem problem = problem_of(job);
      const Schedule schedule = gpu_schedule(problem, hardware_for(job));
      std::vector<char> scratch(schedule.scratch_bytes, -1);
      const std::vector<KernelChoice> chosen = host_kernels_for(job, schedule);
      used_.insert(used_.end(), chosen.begin(), chosen.end());
      RunArrays arrays = arrays_of(job, problem, scratch.data());
      for_each_launch(schedule, arrays, [&](const Launch& launch) {
        with_real(problem.compute, [&]<class Real>() {
          std::visit(
              [&](const auto& kernel) { run_grid<Real>(kernel, problem, launch, GetParam()); },
              chosen[launch.index]);
        });
      });
    };
  }

  template <class Kernel>
  int count(const auto& is_wanted) const {
    return std::ranges::count_if(used_, [&](const KernelChoice& choice) {
      return std::holds_alternative<Kernel>(choice) && is_wanted(std::get<Kernel>(choice));
    });
  }

 private:
  std::vector<KernelChoice> used_;
};

TEST_P(HostKernels, MatchTheReference) {
  for (const Job& job : host_jobs()) expect_correct(job, cpu(), on_host());
  EXPECT_GE(count<PassKernel>([](const auto& kernel) { return kernel.cluster > 1; }), 2);
  EXPECT_GE(count<PassKernel>([](const auto& kernel) { return kernel.lines[0].loads_ahead; }), 1);
  EXPECT_GE(count<PassKernel>([](const auto& kernel) {
              return kernel.lines[0].form.source.chain.bounds.count > 0;
            }),
            4);
  const auto lines = [&](const auto& is_wanted) {
    return count<PassKernel>([&](const auto& kernel) { return is_wanted(kernel.lines[0]); });
  };
  EXPECT_GE(lines([](const LineKernel& line) { return line.cofactor.second > 1; }), 2);
  EXPECT_GE(lines([](const LineKernel& line) { return line.cofactor.is_real; }), 2);
  EXPECT_GE(lines([](const LineKernel& line) { return line.follows_filter(); }), 1);
  for (const auto side : {&LineForm::source, &LineForm::sink}) {
    EXPECT_GE(lines([&](const LineKernel& line) {
                return line.method == Method::rader && (line.form.*side).is_twiddled();
              }),
              1);
  }
  EXPECT_GE(
      count<AnyLengthKernel>([](const auto& kernel) { return kernel.form_class.has_value(); }), 16);
  EXPECT_GE(count<AnyLengthKernel>(
                [](const auto& kernel) { return kernel.shape.trend_pieces.blocks() > 2; }),
            8);
}

TEST_P(HostKernels, RelaysMatchTheReference) {
  for (const Job& job : relayed_jobs()) {
    const auto relays = [&] {
      return count<RelayKernel>([](const auto& /*kernel*/) { return true; });
    };
    const int before = relays();
    expect_correct(job, cpu(), on_host());
    EXPECT_GT(relays(), before) << to_string(job);
  }
  EXPECT_GE(count<RelayKernel>([](const auto& kernel) { return kernel.passes.size() == 3; }), 2);
}

TEST_P(HostKernels, ThoseForEverySmallJobMatchTheReference) {
  for (int seed = 0; seed < 240; ++seed) {
    Job job = random_job(seed, {.any_length = true,
                                .windows = seed % 2 == 0,
                                .fused = seed % 3 > 0,
                                .summed = seed % 5 == 0,
                                .trig = seed % 7 < 2});
    job.options.effort = Effort::quick;
    if (kernels_for(problem_of(job)) == Kernels::for_any_job) expect_correct(job, cpu(), on_host());
  }
  EXPECT_GE(count<AnyLengthKernel>([](const auto& kernel) { return kernel.form.sum.used; }), 10);
  EXPECT_GE(count<AnyLengthKernel>([](const auto& kernel) { return kernel.shape.chirped; }), 10);
}

TEST_P(HostKernels, BlocksWithBoundsMatchTheCpusPieces) {
  for (Job job : host_jobs_in_blocks()) {
    const Values input = random_values(job.input, 1);
    for (const Effort effort : {Effort::compile, Effort::quick}) {
      job.options.effort = effort;
      expect_values(run_job(job, cpu(), input, on_host()), run_job(job, cpu(), input));
    }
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
