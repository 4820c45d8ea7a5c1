// Random jobs against the long-double reference, on guarded memory.

#include "problem/layout.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

/// In parts, so that several processes can share the compiling of the GPU's kernels.
class RandomJobs : public ::testing::TestWithParam<std::tuple<Device, int>> {
 protected:
  void SetUp() override {
    if (device() != cpu() && gpu_count() == 0) GTEST_SKIP() << "no GPU";
  }
  static Device device() { return std::get<0>(GetParam()); }
  static int part() { return std::get<1>(GetParam()); }

  /// `share` divides the trials, for jobs that take long to check or to compile.
  static void check(JobTraits traits, int share = 1) {
    const int trials = (device() == cpu() ? 100 : 8) / share;
    traits.any_length = device() == cpu() || part() % 2 == 1;
    for (int trial = 0; trial < trials; ++trial)
      expect_correct(random_job(part() * trials + trial, traits), device());
  }
};

constexpr int parts = 16;

TEST_P(RandomJobs, AnyAxesOfAnyStridesMatchTheReference) { check({}); }

TEST_P(RandomJobs, SizeOffsetAndCropEqualPadTransformSlice) { check({.windows = true}); }

TEST_P(RandomJobs, StepsConversionsAndFiltersMatchTheReference) {
  check({.windows = part() % 4 < 2, .fused = true});
}

TEST_P(RandomJobs, SumsDetrendsAndSecondInputsMatchTheReference) {
  check({.windows = part() % 4 < 2, .fused = part() < 8, .summed = true}, 2);
}

TEST_P(RandomJobs, CosineAndSineTransformsMatchTheirDefinitions) {
  check({.windows = part() % 4 < 2, .fused = part() % 8 < 2, .summed = part() == 5, .trig = true},
        3);
}

TEST_P(RandomJobs, QuickPlansMatchTheReference) {
  for (int trial = 0; trial < 30; ++trial) {
    Job job = random_job(part() * 30 + trial, {.any_length = true,
                                               .windows = trial % 2 == 0,
                                               .fused = trial % 3 == 1,
                                               .summed = trial % 5 == 1,
                                               .trig = trial % 7 < 2});
    job.options.effort = Effort::quick;
    expect_correct(job, device());
  }
  if (part() > 0) return;
  // Too long for one block.
  expect_correct(
      packed_job(DType::complex128, {40, 3703 * 2 - 1}, {.axes = {1}, .effort = Effort::quick}),
      device());
}

TEST_P(RandomJobs, PadsAndCropsOfAnyExtentMatchTheReference) {
  Random random(part());
  const Dims size = part() % 2 == 0 ? Dims{512} : Dims{32, 16 << part() % 3};
  Options options{
      .size = size, .kind = random.pick({Kind::c2c, Kind::r2c}), .effort = Effort::shared};
  Dims shape{3};
  for (const std::int64_t length : size) {
    options.axes.push_back(shape.size());
    shape.push_back(random.between(1, length));
    options.offset.push_back(random.between(0, length - shape.back()));
    const std::int64_t stop = random.between(1, length / 2);
    options.crop.push_back({random.between(0, stop - 1), stop});
  }
  expect_correct(packed_job(part() % 4 < 2 ? DType::float32 : DType::float64, shape, options),
                 device());
}

TEST_P(RandomJobs, LargePlanesAndBricksMatchTheReference) {
  const Dims shapes[parts / 2] = {{128, 128}, {256, 256},   {32, 32, 32}, {200, 150},
                                  {512, 90},  {48, 40, 36}, {96, 400},    {10, 126, 98}};
  const Dims& lengths = shapes[part() / 2];
  const DType complex = part() % 2 == 0 ? DType::complex64 : DType::complex128;
  Options options;
  Dims whole{2};
  Dims half{2};
  std::vector<Crop> crop;
  for (const std::int64_t length : lengths) {
    options.axes.push_back(whole.size());
    whole.push_back(length);
    half.push_back(length / 2);
    crop.push_back({-length / 4, length / 4});
  }
  options.size = lengths;
  expect_correct(packed_job(complex, whole, options), device());
  options.kind = Kind::r2c;
  expect_correct(packed_job(real_type_of(complex), half, options), device());
  options.kind = Kind::c2r;
  options.crop = crop;
  expect_correct(packed_job(complex, whole, options), device());
}

void expect_every_kind_correct(int length, Effort effort, Device device) {
  for (const DType real : {DType::float32, DType::float64}) {
    const DType complex = complex_type_of(real);
    expect_correct(packed_job(complex, {3, length}, {.axes = {1}, .effort = effort}), device);
    expect_correct(
        packed_job(real, {3, length}, {.axes = {1}, .kind = Kind::r2c, .effort = effort}), device);
    expect_correct(packed_job(complex, {3, length / 2 + 1},
                              {.axes = {1}, .size = {length}, .kind = Kind::c2r, .effort = effort}),
                   device);
  }
}

TEST_P(RandomJobs, EveryShortLengthMatchesTheReference) {
  for (int length = 1 + part(); length <= (device() == cpu() ? 512 : 48); length += parts)
    expect_every_kind_correct(length, Effort::compile, device());
}

TEST_P(RandomJobs, EveryLengthToTwoThousandMatchesTheReference) {
  for (int length = 1 + part(); length <= 2048; length += device() == cpu() ? 31 * parts : parts) {
    for (const DType type : {DType::complex64, DType::complex128})
      expect_correct(packed_job(type, {1, length}, {.axes = {1}, .effort = Effort::quick}),
                     device());
  }
}

TEST_P(RandomJobs, LongLinesMatchTheReference) {
  // All fit in the 64 KiB of the smallest supported block, as complex64 or as float64 pairs.
  constexpr int lengths[parts] = {1024, 1331, 2048, 2187, 2197, 2401, 3000, 3125,
                                  4096, 4290, 5005, 6000, 6561, 7200, 8008, 8192};
  const int length = lengths[part()];
  expect_correct(packed_job(DType::complex64, {3, length}, {.axes = {1}}), device());
  expect_correct(packed_job(DType::complex64, {length, 5}, {.axes = {0}}), device());
  if (length % 2 == 0) {
    expect_correct(packed_job(DType::float64, {3, length}, {.axes = {1}, .kind = Kind::r2c}),
                   device());
  }
}

INSTANTIATE_TEST_SUITE_P(On, RandomJobs,
                         ::testing::Combine(::testing::Values(cpu(), cuda()),
                                            ::testing::Range(0, parts)),
                         [](const auto& run) {
                           return ::testing::PrintToString(std::get<0>(run.param)) + "_" +
                                  std::to_string(std::get<1>(run.param));
                         });

TEST(Reference, SplitSumEqualsThePlainSum) {
  for (const int length : {1, 2, 12, 97, 360}) {
    const Values line = random_values(View(nullptr, DType::complex128, {length}), length);
    expect_values(dft(line, Direction::forward), naive_dft(line, Direction::forward), 1e-17);
  }
  expect_values(naive_dft({0, 1, 0, 0}, Direction::forward), {1, {0, -1}, -1, {0, 1}}, 1e-18);
}

TEST(Cpu, ALargePrimeLengthTurnsAnImpulseIntoItsRoots) {
  constexpr int length = 200003;
  constexpr std::int64_t at = 12345;
  Values impulse(length);
  impulse[at] = 1;
  Values roots;
  for (std::int64_t k = 0; k < length; ++k) {
    roots.push_back(std::polar(1.0L, -2 * std::acos(-1.0L) * (k * at % length) / length));
  }
  expect_values(run_job(packed_job(DType::complex128, {length}, {.axes = {0}}), cpu(), impulse),
                roots, 2.2e-16 * 18);
}

}  // namespace
}  // namespace tilefft::testing
