#include "planner/schedule.hpp"

#include "gpu/plan/gpu_model.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

Schedule schedule_of(const Job& job, const PassModel& model = linewise_model()) {
  Problem problem = make_problem(job.input, job.output, job.options);
  problem.in_place = job.in_place;
  return make_schedule(problem, model);
}

TEST(Schedule, TakesAtMostOnePassPerAxisAndScratchOnlyForOutOfPlaceC2R) {
  for (int seed = 0; seed < 500; ++seed) {
    const Job job = random_job(seed);
    SCOPED_TRACE(to_string(job));
    const Schedule schedule = schedule_of(job);
    EXPECT_LE(schedule.loops[0].passes.size(), job.options.axes.size());
    EXPECT_TRUE(job.in_place || !schedule.writes_input);
    if (job.options.kind != Kind::c2r || job.in_place || job.options.axes.size() == 1) {
      EXPECT_EQ(schedule.scratch_bytes, 0);
    }
  }
}

TEST(Schedule, AMiddleAxisIsOnePassWhateverTheBatch) {
  const Schedule schedule =
      schedule_of(packed_job(DType::complex64, {1000000, 7, 7}, {.axes = {1}}));
  ASSERT_EQ(schedule.loops.size(), 1);
  EXPECT_EQ(schedule.loops[0].chunks.count, 1);
  ASSERT_EQ(schedule.loops[0].passes.size(), 1);
  EXPECT_EQ(schedule.loops[0].passes[0].batch.count, 7000000);
}

TEST(Schedule, AddressesPassThirtyTwoBits) {
  constexpr std::int64_t rows = (1 << 21) + 1;
  const Schedule schedule = schedule_of(packed_job(DType::complex64, {rows, 1024}, {.axes = {1}}));
  EXPECT_EQ(schedule.loops[0].passes[0].batch.offsets_of(rows - 1)[Operand::sink],
            std::int64_t{1} << 34);
  EXPECT_EQ(schedule.bytes_moved(), 2 * rows * 1024 * 8);
}

TEST(Schedule, ScratchIsBoundedByTheLimitOrOneItem) {
  constexpr std::size_t item = std::size_t{128} * 128 * 65 * 8;
  const auto scratch = [](std::int64_t batch, std::size_t limit) {
    return schedule_of(packed_job(DType::complex64, {batch, 128, 128, 65},
                                  {.axes = {1, 2, 3}, .kind = Kind::c2r, .scratch_limit = limit}))
        .scratch_bytes;
  };
  EXPECT_EQ(scratch(2, Options{}.scratch_limit), 2 * item);
  EXPECT_LE(scratch(1000000, Options{}.scratch_limit), std::size_t{64} << 20);
  EXPECT_EQ(scratch(1000000, 0), item);
}

TEST(Schedule, ShrinksEarlyAndGrowsLate) {
  const Schedule schedule = schedule_of(
      packed_job(DType::complex64, {8, 64, 64},
                 {.axes = {0, 1, 2}, .size = {64, 64, 64}, .crop = {{0, 64}, {0, 4}, {0, 64}}}));
  std::vector<int> order;
  for (const Pass& pass : schedule.loops[0].passes) order.push_back(pass.slots[0].axis);
  EXPECT_THAT(order, ::testing::ElementsAre(1, 2, 0));
  EXPECT_EQ(schedule.scratch_bytes, 0);
}

TEST(Schedule, PaddingOrCroppingACubeByTwoMovesThirteenSmallCubes) {
  const GpuModel h100(hardware_of(90));
  constexpr std::int64_t small_cubes = std::int64_t{64} * 64 * 64 * 64 * 8;
  const Schedule pad = schedule_of(
      packed_job(DType::complex64, {64, 64, 64, 64}, {.axes = {1, 2, 3}, .size = {128, 128, 128}}),
      h100);
  EXPECT_EQ(pad.bytes_moved(), 13 * small_cubes);
  EXPECT_EQ(pad.scratch_bytes, 0);
  const Schedule crop =
      schedule_of(packed_job(DType::complex64, {64, 128, 128, 128},
                             {.axes = {1, 2, 3}, .crop = {{0, 64}, {-32, 32}, {0, 64}}}),
                  h100);
  EXPECT_EQ(crop.bytes_moved(), 13 * small_cubes);
  EXPECT_LE(crop.scratch_bytes, std::size_t{64} << 20);
}

TEST(Schedule, AxesThatFitOnChipShareAPass) {
  const auto passes = [](const Dims& shape, int architecture,
                         const std::optional<View>& filter = {}) {
    const Hardware hardware = hardware_of(architecture);
    return schedule_of(packed_job(DType::complex64, shape, {.filter = filter}), GpuModel(hardware))
        .loops[0]
        .passes.size();
  };
  EXPECT_EQ(passes({128, 128}, 90), 1);
  EXPECT_EQ(passes({32, 32, 32}, 90), 1);
  EXPECT_EQ(passes({32, 32, 32}, 80), 2);
  EXPECT_EQ(passes({128, 128, 128}, 75), 3);
  const View filter(nullptr, DType::complex64, {});
  EXPECT_EQ(passes({4096}, 90, filter), 1);
  EXPECT_EQ(passes({64, 64}, 90, filter), 1);
  EXPECT_EQ(passes({2048, 2048}, 90, filter), 3);
}

}  // namespace
}  // namespace tilefft::testing
