// Plans, work areas, streams and the extension of cuFFT's stand-in.
#include <cuda_runtime_api.h>

#include <thread>

#include "compat/cufft.hpp"

namespace tilefft::testing {

TILEFFT_ON_EVERY_BACK_END(Cufft);

namespace {

using ::testing::HasSubstr;

void expect_plan_runs(const Library& cufft, cufftHandle plan, const Job& job, Device device) {
  expect_correct(job, device, [&](const Job& placed) {
    const bool inverse =
        job.options.direction == Direction::inverse || job.options.kind == Kind::c2r;
    const int direction = inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    EXPECT_EQ(IN(cufft, cufftXtExec)(plan, placed.input.data, placed.output.data, direction), 0)
        << IN(cufft, tilefft_cufft_last_error)();
  });
}

TEST_P(Cufft, BasicPlansTakeTheSlowestAxisFirst) {
  cufftHandle plan = 0;
  ASSERT_EQ(CUFFT(Plan1d)(&plan, 1024, CUFFT_C2C, 32), CUFFT_SUCCESS);
  expect_plan_runs(ours(), plan, packed_job(DType::complex64, {32, 1024}, {.axes = {1}}), device());
  CUFFT(Destroy)(plan);
  ASSERT_EQ(CUFFT(Plan2d)(&plan, 3, 10, CUFFT_D2Z), CUFFT_SUCCESS);
  expect_plan_runs(ours(), plan,
                   packed_job(DType::float64, {3, 10}, {.axes = {0, 1}, .kind = Kind::r2c}),
                   device());
  CUFFT(Destroy)(plan);
  ASSERT_EQ(CUFFT(Plan3d)(&plan, 2, 3, 5, CUFFT_Z2Z), CUFFT_SUCCESS);
  expect_plan_runs(ours(), plan, packed_job(DType::complex128, {2, 3, 5}, {.axes = {0, 1, 2}}),
                   device());
  CUFFT(Destroy)(plan);
}

TEST_P(Cufft, HalfPrecisionGoesThroughTheXtCalls) {
  long long n = 16;
  std::size_t size = 0;
  cufftHandle plan = 0;
  CUFFT(Create)(&plan);
  const auto make = [&](cudaDataType from, cudaDataType to, cudaDataType execution) {
    return CUFFT(XtMakePlanMany)(plan, 1, &n, nullptr, 1, 1, from, nullptr, 1, 1, to, 2, &size,
                                 execution);
  };
  EXPECT_EQ(make(CUDA_R_16F, CUDA_C_32F, CUDA_C_32F), CUFFT_INVALID_TYPE);
  ASSERT_EQ(make(CUDA_R_16F, CUDA_C_16F, CUDA_C_16F), CUFFT_SUCCESS);
  Job job = packed_job(DType::float16, {2, 16}, {.axes = {1}, .kind = Kind::r2c});
  job.output.dtype = DType::complex_float16;
  expect_plan_runs(ours(), plan, job, device());
  CUFFT(Destroy)(plan);
}

TEST_P(Cufft, ASmallEmbeddingPadsAndCropsOnlyOnceAsked) {
  std::array n{8, 12};
  std::array in{3, 5};
  std::array out{4, 2};
  std::size_t size = 0;
  cufftHandle plan = 0;
  CUFFT(Create)(&plan);
  const auto make = [&] {
    return CUFFT(MakePlanMany)(plan, 2, n.data(), in.data(), 1, 15, out.data(), 1, 8, CUFFT_R2C, 3,
                               &size);
  };
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(make(), CUFFT_NOT_SUPPORTED);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("tilefft_cufft_pad_and_crop"));
  ASSERT_EQ(IN(ours(), tilefft_cufft_pad_and_crop)(plan, 1), CUFFT_SUCCESS);
  ASSERT_EQ(make(), CUFFT_SUCCESS);
  const Options options{
      .axes = {1, 2}, .size = {8, 12}, .crop = {{0, 4}, {0, 2}}, .kind = Kind::r2c};
  expect_plan_runs(ours(), plan, packed_job(DType::float32, {3, 3, 5}, options), device());
  EXPECT_EQ(IN(ours(), tilefft_cufft_pad_and_crop)(plan, 0), CUFFT_INVALID_PLAN);
  CUFFT(Destroy)(plan);
}

TEST_P(Cufft, TheCallerMayOwnTheWorkArea) {
  cufftHandle plan = 0;
  std::size_t estimate = 0, before = 0, size = 0, after = 0;
  CUFFT(Create)(&plan);
  CUFFT(SetAutoAllocation)(plan, 0);
  CUFFT(Estimate3d)(40, 40, 40, CUFFT_C2R, &estimate);
  CUFFT(GetSize3d)(plan, 40, 40, 40, CUFFT_C2R, &before);
  ASSERT_EQ(CUFFT(MakePlan3d)(plan, 40, 40, 40, CUFFT_C2R, &size), CUFFT_SUCCESS);
  CUFFT(GetSize)(plan, &after);
  ASSERT_GT(size, 0);
  EXPECT_THAT((std::array{estimate, before, after}), ::testing::Each(size));

  const Memory area(size, device());
  EXPECT_EQ(CUFFT(XtExec)(plan, area.data(), area.data(), 1), CUFFT_NO_WORKSPACE);
  EXPECT_EQ(CUFFT(SetWorkArea)(plan, area.data()), CUFFT_SUCCESS);
  const Job job = packed_job(DType::complex64, {40, 40, 21},
                             {.axes = {0, 1, 2}, .norm = Norm::forward, .kind = Kind::c2r});
  expect_plan_runs(ours(), plan, job, device());
  CUFFT(Destroy)(plan);
}

TEST_P(Cufft, AMinimalWorkAreaIsSmallerAndGivesTheSameValues) {
  std::array n{6, 6, 6};
  cufftHandle plan = 0;
  std::size_t usual = 0, least = 0;
  ASSERT_EQ(CUFFT(PlanMany)(&plan, 3, n.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2R, 20), 0);
  CUFFT(GetSize)(plan, &usual);
  ASSERT_EQ(CUFFT(XtSetWorkAreaPolicy)(plan, CUFFT_WORKAREA_MINIMAL, &least), CUFFT_SUCCESS);
  EXPECT_LT(least, usual);
  const Options options{.axes = {1, 2, 3}, .norm = Norm::forward, .kind = Kind::c2r};
  expect_plan_runs(ours(), plan, packed_job(DType::complex64, {20, 6, 6, 4}, options), device());
  CUFFT(Destroy)(plan);
}

TEST_P(Cufft, SixteenThreadsCreateShareAndDestroyPlans) {
  cufftHandle shared = 0;
  ASSERT_EQ(CUFFT(Plan1d)(&shared, 12, CUFFT_C2C, 1), CUFFT_SUCCESS);
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int n = 1; n <= 20; ++n) {
        const Options inverse{.axes = {0}, .norm = Norm::forward, .direction = Direction::inverse};
        expect_plan_runs(ours(), shared, packed_job(DType::complex64, {12}, inverse), device());
        cufftHandle own = 0;
        EXPECT_EQ(CUFFT(Plan1d)(&own, n, CUFFT_C2C, 1), CUFFT_SUCCESS);
        expect_plan_runs(ours(), own, packed_job(DType::complex64, {n}, {.axes = {0}}), device());
        EXPECT_EQ(CUFFT(Destroy)(own), CUFFT_SUCCESS);
      }
    });
  }
  threads.clear();
  CUFFT(Destroy)(shared);
}

using CufftOnGpu = OnGpu;

TEST_F(CufftOnGpu, RunsOnlyOnItsStream) {
  const Library cufft(OUR_CUFFT);
  const Job job = packed_job(DType::complex64, {64}, {.axes = {0}});
  GuardedBuffer data({job.input}, cuda());
  const Values input = random_values(job.input, 0);
  data.write(job.input, input);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  cufftHandle plan = 0;
  IN(cufft, cufftPlan1d)(&plan, 64, CUFFT_C2C, 1);
  IN(cufft, cufftSetStream)(plan, stream);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t captured = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  void* const address = data.view(job.input).data;
  EXPECT_EQ(IN(cufft, cufftXtExec)(plan, address, address, CUFFT_FORWARD), CUFFT_SUCCESS);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  EXPECT_TRUE(data.unchanged_outside({}));
  cudaGraphInstantiate(&captured, graph, 0);
  cudaGraphLaunch(captured, stream);
  expect_values(data.read(job.input), reference(job, input).values);
  IN(cufft, cufftDestroy)(plan);
  cudaGraphExecDestroy(captured);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

TEST_F(CufftOnGpu, PlansAndRunsAgainAfterTheGpuIsReset) {
  const Library cufft(OUR_CUFFT);
  std::vector<cufftHandle> plans(3);
  for (cufftHandle& plan : plans) {
    ASSERT_EQ(IN(cufft, cufftPlan1d)(&plan, 1024, CUFFT_C2C, 4), CUFFT_SUCCESS);
    expect_plan_runs(cufft, plan, packed_job(DType::complex64, {4, 1024}, {.axes = {1}}), cuda());
    cudaSetDevice(0);  // The runtime resets only a GPU that it has used.
    ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  }
  for (const cufftHandle plan : plans) EXPECT_EQ(IN(cufft, cufftDestroy)(plan), CUFFT_SUCCESS);
}

}  // namespace
}  // namespace tilefft::testing
