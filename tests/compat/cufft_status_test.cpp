// What cuFFT's stand-in answers to wrong and unusual calls. On a GPU, cuFFT must answer the same.
#include "compat/cufft.hpp"

namespace tilefft::testing {
namespace {

using ::testing::HasSubstr;

#define EXPECT_STATUS(status, name, ...) \
  EXPECT_EQ(IN(cufft, cufft##name)(__VA_ARGS__), CUFFT_##status)

/// Destroyed with the scope.
struct Handle {
  explicit Handle(const Library& library) : cufft(library) { EXPECT_STATUS(SUCCESS, Create, &id); }
  Handle(const Library& library, cufftType type) : cufft(library) {
    EXPECT_STATUS(SUCCESS, Plan1d, &id, 8, type, 1);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { destroy(id); }

  operator cufftHandle() const { return id; }

  const Library& cufft;
  decltype(&cufftDestroy) destroy = IN(cufft, cufftDestroy);
  cufftHandle id = 0;
};

void check_handles(const Library& cufft, cufftComplex* data) {
  const Handle plan(cufft);
  std::size_t size = 0;
  EXPECT_STATUS(INVALID_PLAN, ExecC2C, plan, data, data, 1);
  EXPECT_STATUS(INVALID_PLAN, GetSize, plan, &size);
  EXPECT_STATUS(INVALID_PLAN, XtSetWorkAreaPolicy, plan, CUFFT_WORKAREA_MINIMAL, &size);
  EXPECT_STATUS(INVALID_SIZE, MakePlan1d, plan, 0, CUFFT_C2C, 1, &size);
  EXPECT_STATUS(INVALID_TYPE, MakePlan1d, plan, 8, static_cast<cufftType>(7), 1, &size);
  EXPECT_STATUS(INVALID_VALUE, MakePlan1d, plan, 8, CUFFT_C2C, 1, nullptr);
  EXPECT_STATUS(SUCCESS, MakePlan1d, plan, 8, CUFFT_C2C, 1, &size);
  EXPECT_STATUS(INVALID_PLAN, MakePlan1d, plan, 8, CUFFT_C2C, 1, &size);
  EXPECT_STATUS(INVALID_VALUE, GetSize, plan, nullptr);

  cufftHandle gone = 0;
  EXPECT_STATUS(INVALID_SIZE, Plan2d, &gone, 1 << 30, 1 << 30, CUFFT_C2C);
  EXPECT_LE(gone, 0);
  EXPECT_STATUS(SUCCESS, Create, &gone);
  EXPECT_STATUS(SUCCESS, Destroy, gone);
  EXPECT_STATUS(INVALID_PLAN, Destroy, gone);
  EXPECT_STATUS(INVALID_PLAN, SetStream, gone, nullptr);
}

void check_types(const Library& cufft) {
  const auto make = [&](cudaDataType from, cudaDataType to, cudaDataType execution) {
    long long n = 8;
    std::size_t size = 0;
    return IN(cufft, cufftXtMakePlanMany)(Handle(cufft), 1, &n, nullptr, 1, 1, from, nullptr, 1, 1,
                                          to, 1, &size, execution);
  };
  EXPECT_EQ(make(CUDA_R_32F, CUDA_C_32F, CUDA_R_32F), CUFFT_SUCCESS);
  EXPECT_EQ(make(CUDA_C_32F, CUDA_C_32F, CUDA_R_32F), CUFFT_SUCCESS);
  EXPECT_EQ(make(CUDA_R_32F, CUDA_R_32F, CUDA_C_32F), CUFFT_INVALID_TYPE);
  EXPECT_EQ(make(CUDA_C_32F, CUDA_C_32F, CUDA_C_64F), CUFFT_INVALID_TYPE);
}

void check_layouts(const Library& cufft) {
  std::array n{8, 8};
  std::array negative{8, -8};
  std::size_t size = 0;
  EXPECT_STATUS(INVALID_VALUE, EstimateMany, 1, n.data(), n.data(), 1, 0, n.data(), 1, 0, CUFFT_C2C,
                1, &size);
  EXPECT_STATUS(INVALID_VALUE, EstimateMany, 1, n.data(), n.data(), 1, 8, nullptr, 1, 8, CUFFT_C2C,
                2, &size);
  EXPECT_STATUS(SUCCESS, EstimateMany, 1, n.data(), nullptr, 0, 0, nullptr, 0, 0, CUFFT_C2C, 2,
                &size);
  EXPECT_STATUS(INVALID_SIZE, EstimateMany, 2, n.data(), negative.data(), 1, 64, n.data(), 1, 64,
                CUFFT_C2C, 2, &size);
}

void check_runs(const Library& cufft, cufftComplex* data) {
  const Handle complex(cufft, CUFFT_C2C);
  const Handle from_real(cufft, CUFFT_R2C);
  const Handle to_real(cufft, CUFFT_C2R);
  EXPECT_STATUS(INVALID_VALUE, ExecC2C, complex, data, data, 0);
  EXPECT_STATUS(INVALID_VALUE, XtExec, from_real, data, data, CUFFT_INVERSE);
  EXPECT_STATUS(INVALID_VALUE, XtExec, to_real, data, data, CUFFT_FORWARD);
  EXPECT_STATUS(INVALID_VALUE, ExecC2R, from_real, data, &data->x);
  EXPECT_STATUS(SUCCESS, ExecC2C, from_real, data, data, CUFFT_FORWARD);
  EXPECT_STATUS(SUCCESS, ExecR2C, complex, &data->x, data);
}

void check_settings(const Library& cufft, cufftComplex* data) {
  constexpr cufftProperty patient = NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT;
  const Handle plan(cufft);
  std::size_t size = 0;
  EXPECT_STATUS(SUCCESS, SetPlanPropertyInt64, plan, patient, 1);
  EXPECT_STATUS(SUCCESS, ResetPlanProperty, plan, patient);
  EXPECT_STATUS(NOT_SUPPORTED, SetPlanPropertyInt64, plan, static_cast<cufftProperty>(2), 1);
  EXPECT_STATUS(INVALID_VALUE, SetPlanPropertyInt64, plan, static_cast<cufftProperty>(0), 1);
  EXPECT_STATUS(SUCCESS, SetAutoAllocation, plan, 0);
  EXPECT_STATUS(SUCCESS, MakePlan2d, plan, 2, 100003, CUFFT_C2R, &size);
  EXPECT_STATUS(NOT_SUPPORTED, SetPlanPropertyInt64, plan, patient, 1);
  ASSERT_GT(size, 0);
  EXPECT_STATUS(SUCCESS, SetWorkArea, plan, nullptr);
  EXPECT_STATUS(NO_WORKSPACE, ExecC2R, plan, data, &data->x);
}

void check_statuses(const Library& cufft, Device device) {
  const Memory memory(4 << 20, device);
  auto* const data = static_cast<cufftComplex*>(memory.data());
  check_handles(cufft, data);
  check_types(cufft);
  check_layouts(cufft);
  check_runs(cufft, data);
  check_settings(cufft, data);
}

TEST_P(Cufft, GivesTheStatusesOfCufft) { check_statuses(ours(), device()); }

TEST_F(RealCufft, GivesThoseStatuses) { check_statuses(Library(REAL_CUFFT), cuda()); }

TEST_P(Cufft, RefusesWhatCufftLetsThrough) {
  const Library& cufft = ours();
  const Memory memory(64, device());
  cufftHandle plan = 0;
  EXPECT_STATUS(INVALID_SIZE, Plan2d, &plan, 8, 0, CUFFT_C2C);
  EXPECT_STATUS(INVALID_SIZE, Plan3d, &plan, 1 << 30, 1 << 30, 1 << 30, CUFFT_C2C);
  EXPECT_EQ(plan, -1);
  EXPECT_STATUS(SUCCESS, Destroy, plan);
  EXPECT_STATUS(INVALID_VALUE, XtExec, Handle(cufft, CUFFT_C2C), memory.data(), nullptr, 1);
  EXPECT_STATUS(INVALID_VALUE, XtExec, Handle(cufft, CUFFT_C2C), nullptr, memory.data(), 1);
  EXPECT_THAT(IN(cufft, tilefft_cufft_last_error)(), HasSubstr("idata: it is NULL"));
}

TEST_P(Cufft, AWrongDirectionIsNamed) {
  const Library& cufft = ours();
  const Memory memory(64, device());
  EXPECT_STATUS(INVALID_VALUE, XtExec, Handle(cufft, CUFFT_C2C), memory.data(), memory.data(), 0);
  EXPECT_THAT(IN(cufft, tilefft_cufft_last_error)(), HasSubstr("direction: it is 0"));
}

TEST_P(Cufft, WhatIsNotSupportedSaysWhy) {
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(CUFFT(XtSetGPUs)(1, 2, nullptr), CUFFT_NOT_SUPPORTED);
  EXPECT_EQ(CUFFT(XtSetCallback)(1, nullptr, CUFFT_CB_LD_REAL, nullptr), CUFFT_NOT_SUPPORTED);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::AllOf(HasSubstr("cufftXtSetGPUs: plans over several GPUs"),
                               HasSubstr("load and store steps")));
}

TEST(CufftAnywhere, HasTheVersionOfItsHeadersAndAnswersAsCufftDoes) {
  const Library ours(OUR_CUFFT);
  const Library real(REAL_CUFFT);
  int version = 0;
  EXPECT_EQ(IN(ours, cufftGetVersion)(&version), CUFFT_SUCCESS);
  EXPECT_EQ(version, 12500);
  const auto answers = [](const Library& cufft) {
    cufftHandle plan = -1;
    std::size_t size = 0;
    int value = 0;
    return std::array{IN(cufft, cufftGetVersion)(nullptr),
                      IN(cufft, cufftGetProperty)(MAJOR_VERSION, nullptr),
                      IN(cufft, cufftGetProperty)(static_cast<libraryPropertyType>(3), &value),
                      IN(cufft, cufftDestroy)(-1),
                      IN(cufft, cufftDestroy)(12345),
                      IN(cufft, cufftSetStream)(12345, nullptr),
                      IN(cufft, cufftGetSize)(12345, &size),
                      IN(cufft, cufftCreate)(&plan),
                      IN(cufft, cufftDestroy)(plan)};
  };
  EXPECT_EQ(answers(ours), answers(real));
}

}  // namespace
}  // namespace tilefft::testing
