// The promises that a plan keeps, and the spellings of the API.
#include <thread>

#include "support/check.hpp"
#include "tilefft/tile/complex.hpp"

namespace tilefft::testing {
namespace {

using Plans = EveryBackEnd;

/// With the batch as the fastest axis, no device keeps these bricks on chip.
Job needs_scratch() {
  return packed_job(DType::complex128, {6, 10, 8, 5}, {.axes = {0, 1, 2}, .kind = Kind::c2r});
}

TEST_P(Plans, UseExactlyTheScratchThatTheyAskFor) {
  expect_correct(needs_scratch(), device(),
                 [](const View& in, const View& out, const Options& options) {
                   const Plan plan(in, out, options);
                   const View layout(nullptr, DType::complex128, {plan.scratch_bytes() / 16});
                   const GuardedBuffer scratch({layout}, device());
                   plan(in, out, nullptr, {scratch.view(layout).data, plan.scratch_bytes()});
                   EXPECT_FALSE(scratch.unchanged_outside({}));
                   EXPECT_TRUE(scratch.unchanged_outside({layout}));
                 });
}

TEST_P(Plans, GiveTheSameBitsOnEveryThreadThatSharesThem) {
  Job job = needs_scratch();
  job.options.scratch_limit = 16000;
  job.input.device = job.output.device = device();
  const Plan plan(job.input, job.output, job.options);
  const Transform shared = [&](const View& in, const View& out, const Options&) { plan(in, out); };
  expect_correct(job, device(), shared);

  const Values input = random_values(job.input, 1);
  const Values alone = run_job(job, device(), input, shared);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { EXPECT_EQ(alone, run_job(job, device(), input, shared)); });
  }
}

TEST_P(Plans, ReadOneChannelAndWriteTheOtherOfInterleavedData) {
  const View both(nullptr, DType::complex64, {4, 2});
  GuardedBuffer buffer({both}, device());
  buffer.write(both, {1, 0, 2, 0, 3, 0, 4, 0});
  auto* first = static_cast<std::complex<float>*>(buffer.view(both).data);
  fft({first, {4}, {2}, device()}, {first + 1, {4}, {2}, device()});
  expect_values(buffer.read(both), {1, 10, 2, {-2, 2}, 3, -2, 4, {-2, -2}});
}

TEST_P(Plans, ANanStaysInItsOwnLine) {
  const Job job = packed_job(DType::float32, {2, 3}, {.axes = {1}, .kind = Kind::r2c});
  const Values result = run_job(job, device(), {NAN, 0, 0, 1, 0, 0});
  EXPECT_TRUE(std::isnan(result[0].real()));
  expect_values({result[2], result[3]}, {1, 1});
}

TEST_P(Plans, TakeRankSixteen) {
  Dims shape;
  for (int axis = 0; axis < max_rank; ++axis) shape.push_back(2);
  Job job = packed_job(DType::complex64, shape, {.axes = {7}});
  std::reverse(job.input.strides.begin(), job.input.strides.end());
  expect_correct(job, device());
}

TEST_P(Plans, ExplainThemselves) {
  const View array(nullptr, DType::complex64, {2, 3, 4}, {12, 4, 1}, device());
  const std::string text = Plan(array, array, {.axes = {-2}}).explain();
  EXPECT_THAT(text, ::testing::HasSubstr("axis 1: 8 lines of 3 points"));
  EXPECT_THAT(text, ::testing::HasSubstr("bytes moved: 384"));
}

TILEFFT_ON_EVERY_BACK_END(Plans);

TEST(Functions, InversesUndoTheirTransforms) {
  const std::vector<double> samples{3, 1, 4, 1, 5, 9};
  std::vector<std::complex<double>> spectrum(6);
  std::vector<double> back(6);
  rfft({samples.data(), {2, 3}}, {spectrum.data(), {2, 2}});
  irfft({spectrum.data(), {2, 2}}, {back.data(), {2, 3}});
  expect_values({back.begin(), back.end()}, {3, 1, 4, 1, 5, 9}, 1e-15);

  const View whole(spectrum.data(), {spectrum.size()});
  fft({samples.data(), {6}}, whole, {.norm = Norm::ortho});
  ifft(whole, whole, {.norm = Norm::ortho});
  expect_values({spectrum.begin(), spectrum.end()}, {3, 1, 4, 1, 5, 9}, 1e-15);
}

TEST(Views, KnowTheUsualComplexTypesAndFillInStrides) {
  struct Float2 {
    float x, y;
  } cuda_style{};
  const double fftw_style[1][2] = {};
  tile::complex<float> ours{};
  EXPECT_EQ(View(&cuda_style, {1}, cuda(1)).dtype, DType::complex64);
  EXPECT_EQ(View(fftw_style, {1}).dtype, DType::complex128);
  EXPECT_TRUE(View(fftw_style, {1}).read_only);
  EXPECT_EQ(View(&ours, std::vector<std::size_t>{2, 3, 4}).strides, Dims(12, 4, 1));
}

}  // namespace
}  // namespace tilefft::testing
