// Passes that run as relays, on a real GPU.
#include <cuda_runtime_api.h>

#include "cuda/host_jobs.hpp"
#include "cuda/streams.hpp"
#include "gpu/cuda/chirp_table.hpp"
#include "gpu/cuda/loaded_kernel.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

using cuda_backend::Gpu;

/// As if L2 were tiny. It counts the relays that it runs.
Transform with_tiny_cache(int& relays) {
  return [&relays](Job job) {
    job.seed = tiny_cache_seed;
    const Gpu& gpu = Gpu::get(0);
    const Gpu::Current current(gpu);
    const Problem problem = problem_of(job);
    Hardware hardware = hardware_for(job);
    hardware.architecture = gpu.hardware().architecture;
    const Schedule schedule = gpu_schedule(problem, hardware);
    const auto kernels = cuda_backend::LoadedKernel::get_each(
        gpu, problem, choose_kernels(problem, schedule, hardware, !job.misaligned));
    const Memory scratch(schedule.scratch_bytes, cuda());
    RunArrays arrays = arrays_of(job, problem, static_cast<char*>(scratch.data()));
    std::vector<cuda_backend::Table> chirps;
    for_each_launch(schedule, arrays, [&](Launch& launch) {
      launch.find_chirps([&](const Pass& pass) {
        if (!pass.filters_by_chirp()) return static_cast<char*>(nullptr);
        return static_cast<char*>(chirps.emplace_back(make_chirp_table(gpu, problem, pass)).get());
      });
      relays += launch.followers.empty() ? 0 : 1;
      kernels[launch.index]->launch(problem, launch, nullptr);
    });
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  };
}

class GpuRelays : public OnGpu {};

TEST_F(GpuRelays, SmallOnesMatchTheReference) {
  int relays = 0;
  for (const Job& job : relayed_jobs()) expect_correct(job, cuda(), with_tiny_cache(relays));
  EXPECT_GE(relays, std::ssize(relayed_jobs()));
}

class GpuRelayedJobs : public OnGpu, public ::testing::WithParamInterface<int> {};

TEST_P(GpuRelayedJobs, WithAnyStridesAndStepsMatchTheReference) {
  int relays = 0;
  for (int seed = 1000 * GetParam(); relays < 6 && seed < 1000 * GetParam() + 600; ++seed) {
    Job job = random_job(seed, {.any_length = seed % 4 == 0,
                                .windows = seed % 2 == 0,
                                .fused = seed % 3 > 0,
                                .trig = seed % 7 == 0,
                                .filled_to = 30000});
    Job tiny = job;
    tiny.seed = tiny_cache_seed;
    const Schedule schedule = gpu_schedule(problem_of(job), hardware_for(tiny));
    if (!schedule.loops.empty() && schedule.loops[0].passes[0].relay.followers > 0)
      expect_correct(job, cuda(), with_tiny_cache(relays));
  }
  EXPECT_GE(relays, 6);
}

INSTANTIATE_TEST_SUITE_P(Of, GpuRelayedJobs, ::testing::Range(0, 6));

/// Large planes, cropped so that they pass through a ring.
struct Planes {
  static constexpr std::int64_t count = 150;
  Memory input{count * 512 * 512 * 8, cuda()};
  View in{input.data(), DType::complex64, {count, 512, 512}, {}, cuda()};
  Options options{.axes = {1, 2}, .crop = {{0, 500}, {0, 500}}};

  Planes() {
    std::vector<float> values(input.bytes() / 4);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 1021);
    cudaMemcpy(input.data(), values.data(), input.bytes(), cudaMemcpyDefault);
  }

  struct Result {
    Memory memory{count * 500 * 500 * 8, cuda()};
    View view{memory.data(), DType::complex64, {count, 500, 500}, {}, cuda()};

    std::vector<float> read() const {
      std::vector<float> values(memory.bytes() / 4);
      cudaDeviceSynchronize();
      cudaMemcpy(values.data(), memory.data(), memory.bytes(), cudaMemcpyDefault);
      return values;
    }
  };
};

TEST_F(GpuRelays, GiveTheSameBitsOnStreamsThatShareAPlanAndInAGraph) {
  const Planes planes;
  const Planes::Result first;
  const Plan plan(planes.in, first.view, planes.options);
  if (plan.explain().find("relay") == std::string::npos) GTEST_SKIP() << "no relay on this GPU";
  plan(planes.in, first.view);
  const std::vector<float> expected = first.read();

  const std::array<OwnStream, 3> streams;
  const std::array<Planes::Result, 3> results;
  for (int run = 0; run < 30; ++run) plan(planes.in, results[run % 3].view, streams[run % 3]);
  for (const Planes::Result& result : results) EXPECT_TRUE(result.read() == expected);

  const Planes::Result replayed;
  replay(streams[0], [&] { plan(planes.in, replayed.view, streams[0]); });
  EXPECT_TRUE(replayed.read() == expected);

  Options apart = planes.options;
  apart.scratch_limit = 0;
  fft(planes.in, replayed.view, apart);
  const std::vector<float> plain = replayed.read();
  float worst = 0;
  for (std::size_t i = 0; i < plain.size(); ++i)
    worst = std::max(worst, std::abs(plain[i] - expected[i]));
  EXPECT_LT(worst, 1e-6 * expected[0]);
}

}  // namespace
}  // namespace tilefft::testing
