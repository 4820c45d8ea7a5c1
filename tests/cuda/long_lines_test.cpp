// Lines that take a chirp, a cluster or several passes, and the modes of planning, on a real GPU.
#include <cuda_runtime_api.h>

#include <numbers>

#include "support/check.hpp"

namespace tilefft::testing {
namespace {

class LongLines : public OnGpu, public ::testing::WithParamInterface<int> {};

/// The CPU stands in for the reference, which would take minutes. It shares no kernel with the GPU.
void expect_like_the_cpu(const Job& job) {
  SCOPED_TRACE(to_string(job));
  const Values input = random_values(job.input, 1);
  const bool is_double =
      job.output.dtype == DType::float64 || job.output.dtype == DType::complex128;
  expect_values(run_job(job, cuda(), input), run_job(job, cpu(), input), is_double ? 4e-15 : 2e-6);
}

TEST_P(LongLines, MatchTheCpu) {
  const int length = GetParam();
  const bool is_double = length % 3 == 1;
  const DType real = is_double ? DType::float64 : DType::float32;
  const DType complex = is_double ? DType::complex128 : DType::complex64;
  const int batch = length > 500000 ? 1 : 3;
  for (const Effort effort : {Effort::compile, Effort::quick}) {
    expect_like_the_cpu(
        packed_job(complex, {batch, length},
                   {.axes = {1}, .direction = Direction::inverse, .effort = effort}));
    expect_like_the_cpu(
        packed_job(real, {batch, length}, {.axes = {1}, .kind = Kind::r2c, .effort = effort}));
    expect_like_the_cpu(
        packed_job(complex, {length / 2 + 1, batch},
                   {.axes = {0}, .size = {length}, .kind = Kind::c2r, .effort = effort}));
  }
}

INSTANTIATE_TEST_SUITE_P(Of, LongLines,
                         ::testing::Values(127, 2 * 1009, 4099, 7681, 10007, 12289, 14641, 32768,
                                           65537, 131072, 3 * 37 * 1024, 177147, 41237, 220631,
                                           1000003),
                         ::testing::PrintToStringParamName());

class ShortPrimes : public OnGpu, public ::testing::WithParamInterface<int> {};

/// Most take Rader's method, in one thread or in several.
TEST_P(ShortPrimes, MatchTheReference) {
  const int length = GetParam();
  expect_correct(packed_job(DType::complex128, {70, length}, {.axes = {1}}), cuda());
  expect_correct(packed_job(DType::float32, {length, 70}, {.axes = {0}, .kind = Kind::r2c}),
                 cuda());
  expect_correct(packed_job(DType::complex64, {70, length + 1}, {.axes = {1}, .kind = Kind::c2r}),
                 cuda());
}

INSTANTIATE_TEST_SUITE_P(Of, ShortPrimes,
                         ::testing::Values(37, 47, 61, 79, 97, 257, 631, 2017, 111, 790, 2077, 155,
                                           261),
                         ::testing::PrintToStringParamName());

TEST_F(OnGpu, ALongLineTakesWindowsStepsAndSums) {
  expect_like_the_cpu(
      packed_job(DType::float32, {5, 50000},
                 {.axes = {1},
                  .size = {70000},
                  .crop = {{10, 3000}},
                  .load = {steps::detrend(Detrend::linear), steps::callback(index_callback())},
                  .store = {steps::magnitude()},
                  .kind = Kind::r2c,
                  .reduce = {0}}));
}

// A subtraction rounds most samples the same way, and that adds up in bin 0. So the bound is on the
// whole spectrum.
TEST_F(OnGpu, OneVeryLongLineIsDetrended) {
  const int length = 6000000;
  for (const Detrend trend : {Detrend::constant, Detrend::linear}) {
    const Job job = packed_job(DType::float32, {length},
                               {.axes = {0}, .load = {steps::detrend(trend)}, .kind = Kind::r2c});
    Values input = random_values(job.input, 1);
    const long double slope = trend == Detrend::linear ? 1.0L / length : 0;
    for (int k = 0; k < length; ++k) input[k] += 3 + slope * k;

    EXPECT_LE(relative_error(run_job(job, cuda(), input), run_job(job, cpu(), input)), 2e-6)
        << to_string(job);
  }
}

TEST_F(OnGpu, TheLastPassOfALongLineSums) {
  expect_like_the_cpu(packed_job(DType::complex64, {3, 2, 1 << 18},
                                 {.axes = {2},
                                  .norm = Norm::ortho,
                                  .store = {steps::squared_magnitude()},
                                  .direction = Direction::inverse,
                                  .scratch_limit = 9 << 20,
                                  .reduce = {0}}));
  for (const DType type : {DType::float32, DType::float64}) {
    Job crossed = packed_job(type, {5, 3, 24000},
                             {.axes = {2}, .size = {48000}, .kind = Kind::r2c, .reduce = {0}});
    crossed.second = crossed.input;
    expect_like_the_cpu(crossed);
  }
}

TEST_F(OnGpu, ALongLineTakesAFilterAndADct) {
  const View filter(nullptr, DType::complex64, {60001});
  expect_like_the_cpu(packed_job(
      DType::float32, {2, 60000},
      {.axes = {1}, .size = {120000}, .crop = {{0, 60000}}, .filter = filter, .kind = Kind::r2c}));
  expect_like_the_cpu(packed_job(DType::float64, {2, 40000}, {.axes = {1}, .kind = Kind::dct}));
}

TEST_F(OnGpu, LongLinesOnSharedKernelsTakeStepsFiltersAndBounds) {
  const auto shared = [](DType type, const Dims& shape, Options options) {
    options.effort = Effort::shared;
    expect_like_the_cpu(packed_job(type, shape, options));
  };
  shared(DType::float32, {5, 70001},
         {.axes = {1},
          .load = {steps::detrend(Detrend::linear)},
          .store = {steps::magnitude()},
          .kind = Kind::r2c,
          .reduce = {0}});
  for (const int length : {60001, 2 * 3 * 7 * 11 * 125}) {
    shared(DType::float32, {2, length},
           {.axes = {1},
            .filter = View(nullptr, DType::complex64, {length / 2 + 1}),
            .kind = Kind::r2c});
    shared(DType::float64, {2, length}, {.axes = {1}, .kind = Kind::dct});
  }
  shared(DType::float32, {2, 100003},
         {.axes = {1}, .size = {1 << 18}, .crop = {{7, 5001}}, .kind = Kind::r2c});
}

TEST_F(OnGpu, BlocksWithBoundsMatchTheCpusPieces) {
  const auto in_blocks = [](const Dims& shape, const Dims& size, const Dims& taps) {
    Dims spectrum = size;
    spectrum[size.size() - 1] = size.back() / 2 + 1;
    const Dims axes = size.size() == 1 ? Dims{0} : Dims{0, 1};
    expect_like_the_cpu(packed_job(DType::float32, shape,
                                   {.axes = axes,
                                    .size = size,
                                    .filter = View(nullptr, DType::complex64, spectrum),
                                    .kind = Kind::r2c,
                                    .taps = taps}));
  };
  in_blocks({50001}, {2048}, {257});
  in_blocks({300000}, {65536}, {20001});
  in_blocks({300, 401}, {128, 128}, {33, 33});
  in_blocks({700, 600}, {256, 512}, {65, 129});
}

TEST_F(OnGpu, ALongPlanMadeOutOfPlaceAlsoRunsInPlace) {
  Job job = packed_job(DType::complex64, {1 << 18}, {.axes = {0}});
  const Plan plan(View(nullptr, job.input.dtype, job.input.shape, {}, cuda()),
                  View(nullptr, job.input.dtype, job.input.shape, {}, cuda()));
  ASSERT_EQ(plan.scratch_bytes(), 0);
  job.in_place = true;
  expect_correct(job, cuda(),
                 [&](const View& in, const View& out, const Options&) { plan(in, out); });
}

TEST_F(OnGpu, OneLinePastTwoToThe31TurnsAnImpulseIntoItsRoots) {
  constexpr std::int64_t length = (std::int64_t{1} << 31) + (1 << 29);
  constexpr std::int64_t at = length - 12345;
  if (system_info().gpus[0].memory_bytes < 20 * length) GTEST_SKIP() << "the GPU is too small";
  const Memory input(8 * length, cuda());
  const Memory output(8 * length, cuda());
  const float one = 1;
  cudaMemset(input.data(), 0, input.bytes());
  cudaMemcpy(static_cast<float2*>(input.data()) + at, &one, sizeof(one), cudaMemcpyDefault);
  fft({input.data(), DType::complex64, {length}, {}, cuda()},
      {output.data(), DType::complex64, {length}, {}, cuda()});
  for (std::int64_t k = length - 1; k > 0; k -= length / 997) {
    std::complex<float> bin;
    ASSERT_EQ(
        cudaMemcpy(&bin, static_cast<float2*>(output.data()) + k, sizeof(bin), cudaMemcpyDefault),
        cudaSuccess);
    const double turn = static_cast<double>(k * (length - at) % length) / length;
    ASSERT_LT(std::abs(std::complex<double>(bin) - std::polar(1.0, 2 * std::numbers::pi * turn)),
              2e-6)
        << k;
  }
}

TEST_F(OnGpu, AMeasuredPlanIsRightAndIsMadeTheSameAgain) {
  Job job = packed_job(DType::complex64, {500, 96}, {.axes = {1}, .effort = Effort::measure});
  std::vector<std::string> texts;
  for (int i = 0; i < 2; ++i) {
    expect_correct(job, cuda(), [&](const View& in, const View& out, const Options& options) {
      const Plan plan(in, out, options);
      texts.push_back(plan.explain());
      plan(in, out);
    });
  }
  EXPECT_EQ(texts[0], texts[1]);
}

TEST_F(OnGpu, RunningOutOfMemoryNamesTheBytesAndSpoilsNothing) {
  // The chirp's table alone would take 256 GiB.
  const View line(nullptr, DType::complex128, {(std::int64_t{1} << 33) - 9}, {}, cuda());
  EXPECT_THAT([&] { Plan(line, line); }, refuses<OutOfMemory>("bytes"));
  expect_correct(packed_job(DType::complex64, {3, 64}, {.axes = {1}}), cuda());
}

}  // namespace
}  // namespace tilefft::testing
