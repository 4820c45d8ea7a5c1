// Split lines. On a chip so small that most lines are split, the host runs the GPU's passes.
#include <cmath>
#include <map>

#include "cuda/host_jobs.hpp"
#include "gpu/plan/gpu_model.hpp"
#include "planner/pass_by_definition.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

Hardware tiny_chip() {
  Hardware hardware = hardware_of(80);
  hardware.block_shared_bytes = 1024;
  return hardware;
}

template <class Real>
void run_passes(const Job& job) {
  const Problem problem = problem_of(job);
  const Hardware hardware = tiny_chip();
  const Schedule schedule = make_schedule(problem, GpuModel(hardware));
  std::vector<char> scratch(schedule.scratch_bytes, -1);
  RunArrays arrays = arrays_of(job, problem, scratch.data());
  for_each_launch(schedule, arrays, [&](Launch launch) {
    auto chirp = scrambled_chirp_spectrum<Real>(launch.pass.chirp, launch.pass.chirp_factors);
    launch.chirp = reinterpret_cast<char*>(chirp.data());
    PassByDefinition<Real>(problem, launch).run();
  });
}

class SplitLines : public ::testing::TestWithParam<int> {};

TEST_P(SplitLines, MatchTheReferenceInEveryKindOfJob) {
  const int part = GetParam();
  const Hardware hardware = tiny_chip();
  std::map<std::string, int> seen;
  for (int seed = 0; seed < 250; ++seed) {
    const Job job =
        random_job(seed, {true, part % 2 == 1, part / 2 % 2 == 1, part >= 6, part / 2 == 2});
    Problem problem = problem_of(job);
    problem.in_place = job.in_place;
    const std::vector<Pass> passes = make_schedule(problem, GpuModel(hardware)).loops[0].passes;
    const auto any = [&](const auto& holds) {
      return std::any_of(passes.begin(), passes.end(), holds);
    };
    if (any([](const Pass& pass) { return pass.legs.size() > 1; }) ||
        !any([](const Pass& pass) { return pass.source_side().map.step > 1; }))
      continue;
    ++seen[any([](const Pass& pass) { return pass.chirp.padded > 0; }) ? "chirp" : "factors"];
    expect_correct(job, cpu(),
                   problem.compute == Scalar::float64 ? run_passes<double> : run_passes<float>);
  }
  EXPECT_GE(seen["chirp"], 5);
  EXPECT_GE(seen["factors"], 5);
}

INSTANTIATE_TEST_SUITE_P(Traits, SplitLines, ::testing::Range(0, 8));

TEST(Splitting, AComputedChirpIsAsGoodAsATable) {
  for (const long_index length : {1031LL, 1000003LL, (1LL << 32) - 5, (1LL << 36) - 5}) {
    const Mapping map{.length = length, .half_reciprocal = reciprocal_of(2 * length)};
    for (long_index k = length - 1; k >= 0; k -= length / 1009) {
      const auto square = static_cast<long_index>(static_cast<__uint128_t>(k) * k % (2 * length));
      const auto exact = tile::root_of_unity<long double>(square, 2 * length);
      const auto error = [&](const auto& root) {
        return std::hypot(root.re - exact.re, root.im - exact.im);
      };
      ASSERT_LT(error(chirp_at<float>(k, map)), 1.5e-7) << k << " of " << length;
      ASSERT_LT(error(chirp_at<double>(k, map)), 2.5e-16) << k << " of " << length;
    }
  }
}

Schedule on_hopper(DType type, const Dims& shape) {
  const Hardware hardware = hardware_of(90);
  return make_schedule(problem_of(packed_job(type, shape, {.axes = {1}})), GpuModel(hardware));
}

TEST(Splitting, ALongLineIsSummedByItsLastPass) {
  const Job job = packed_job(DType::complex64, {44, 4, 1 << 20},
                             {.axes = {2}, .store = {steps::squared_magnitude()}, .reduce = {1}});
  const Schedule schedule = make_schedule(problem_of(job), GpuModel(hardware_of(90)));
  EXPECT_EQ(schedule.loops[0].passes.size(), 2);
  // Three trips of the input, and one of the result.
  EXPECT_EQ(schedule.bytes_moved(), (44LL << 20) * (3 * 4 * 8 + 8));
}

TEST(Splitting, APlainLineTakesTheFewestPassesAndNoScratch) {
  for (const auto& [length, passes] :
       {std::pair{1 << 14, 1}, {1 << 16, 1}, {1 << 20, 2}, {1000000, 2}, {1 << 26, 3}}) {
    const Schedule schedule = on_hopper(DType::complex64, {3, length});
    EXPECT_EQ(schedule.loops[0].passes.size(), passes) << length;
    EXPECT_EQ(schedule.scratch_bytes, 0) << length;
    EXPECT_EQ(schedule.bytes_moved(), 3LL * length * 16 * passes) << length;
  }
}

TEST(Splitting, ALongPrimeTakesThreePassesAndAShortOneTakesOne) {
  EXPECT_EQ(on_hopper(DType::complex64, {3, 1000003}).loops[0].passes.size(), 3);
  EXPECT_EQ(on_hopper(DType::complex64, {3, 4099}).loops[0].passes.size(), 1);
}

}  // namespace
}  // namespace tilefft::testing
