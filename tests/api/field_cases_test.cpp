// Faults that have been reported against other FFT libraries, with the values that SciPy gives.
#include <numbers>
#include <numeric>

#include "support/check.hpp"

namespace tilefft::testing {
namespace {

using namespace std::complex_literals;

class FieldCases : public EveryBackEnd {
 protected:
  static void expect(const Job& job, const Values& input, const Values& output) {
    SCOPED_TRACE(to_string(job));
    expect_values(run_job(job, device(), input), output);
  }
};

Values arange(int count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0.0L);
  return values;
}

Job forward_real(const Dims& shape, Options options) {
  options.kind = Kind::r2c;
  return packed_job(DType::float32, shape, options);
}

Job inverse_real(const Dims& shape, Options options) {
  options.kind = Kind::c2r;
  return packed_job(DType::complex64, shape, options);
}

TEST_P(FieldCases, TheMiddleAxisOfRealInput) {
  expect(packed_job(DType::float64, {2, 2, 2}, {.axes = {1}}), arange(8),
         {2, 4, -2, -2, 10, 12, -2, -2});
}

TEST_P(FieldCases, AReversedView) {
  Job job = packed_job(DType::complex64, {4}, {});
  job.input.strides = {-1};
  expect(job, {3, 2, 1, 0}, {6, {2, -2}, 2, {2, 2}});
}

TEST_P(FieldCases, ALastAxisOfLengthOneIsStillTheHalvedOne) {
  Job job = forward_real({4, 1}, {});
  job.input.strides = {1, 0};
  EXPECT_EQ(job.output.shape, Dims(4, 1));
  expect(job, arange(4), {6, {-2, 2}, -2, {-2, -2}});
}

TEST_P(FieldCases, APlanMadeOnAlignedDataRunsOnDataAlignedOnlyToAReal) {
  Job job = forward_real({4}, {});
  job.misaligned = true;
  const Values expected{10, {-2, 2}, -2};
  expect(job, {1, 2, 3, 4}, expected);

  const GuardedBuffer aligned({job.input}, device());
  const GuardedBuffer other({job.output}, device());
  const Plan plan(aligned.view(job.input), other.view(job.output));
  expect_values(run_job(job, device(), {1, 2, 3, 4},
                        [&](const View& in, const View& out, const Options&) { plan(in, out); }),
                expected);
}

TEST_P(FieldCases, PitchedColumnsInPlaceKeepTheirGaps) {
  constexpr std::int64_t rows = 4096;
  constexpr std::int64_t columns = 1024;
  Job job = packed_job(DType::complex128, {rows, columns}, {.axes = {0}});
  job.input.strides = job.output.strides = {1028, 1};
  job.in_place = true;
  Values input(rows * columns);
  std::fill_n(input.begin() + columns, columns, 1);
  Values expected;
  for (int k = 0; k < rows; ++k) {
    expected.insert(expected.end(), columns,
                    std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / rows));
  }
  expect_values(run_job(job, device(), input), expected, 1e-15);
}

TEST_P(FieldCases, AnEmptyBatchIsFineAndAnEmptyAxisIsNot) {
  const Job job = forward_real({0, 2, 16}, {.axes = {2}});
  EXPECT_EQ(job.output.shape, Dims(0, 2, 9));
  expect(job, {}, {});
  const View empty(nullptr, DType::complex64, {2, 0, 4}, {}, device());
  EXPECT_NO_THROW(fft(empty, empty, {.axes = {2}}));
  EXPECT_THAT([&] { fft(empty, empty, {.axes = {1}}); }, refuses("axis 1", "(2, 0, 4)", "empty"));
}

TEST_P(FieldCases, AnEmptyAxisThatIsPaddedGivesZeros) {
  expect(packed_job(DType::complex64, {2, 0}, {.axes = {0, 1}, .size = {2, 3}}), {}, Values(6));
}

TEST_P(FieldCases, ATwoDimensionalRealInverseKeepsItsInput) {
  expect(inverse_real({2, 2}, {}), {6, -2, -4, 0}, {0, 1, 2, 3});
}

TEST_P(FieldCases, TheImaginaryPartsOfDcAndNyquistAreIgnored) {
  expect(inverse_real({3}, {}), {{4, 100}, 0, 8il}, Values(4, 1));
  Values bins(4097);
  bins[0] = {8192, 100};
  expect(inverse_real({4097}, {}), bins, Values(8192, 1));
}

TEST_P(FieldCases, InputThatIsNotHermitianGivesNumPysAnswer) {
  expect(inverse_real({4, 3}, {.norm = Norm::forward}), {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1},
         {58, 2, 10, 2, -24, -8, 0, 8, 6, -10, -10, -10, -24, 8, 0, -8});
}

TEST_P(FieldCases, AnOddRealInverseNeedsItsLength) {
  const Values bins = run_job(forward_real({3}, {}), device(), {-9, 1, 3});
  expect(inverse_real({2}, {.size = {3}}), bins, {-9, 1, 3});
  expect(inverse_real({2}, {}), bins, {-8, 3});
}

TEST_P(FieldCases, TheNormUsesThePaddedLength) {
  expect(forward_real({2}, {.size = {4}, .norm = Norm::ortho}), {1, 1}, {1, {0.5, -0.5}, 0});
}

TEST_P(FieldCases, TheLastStoredBinOfAPaddedSpectrumIsNotNyquist) {
  expect(inverse_real({3}, {.size = {8}, .norm = Norm::forward}), {0, 0, 1il},
         {0, -2, 0, 2, 0, -2, 0, 2});
  expect(inverse_real({3}, {.size = {4}, .norm = Norm::forward}), {0, 0, 1il}, Values(4));
}

TEST_P(FieldCases, SizesFollowTheOrderOfTheAxes) {
  const Exact root = std::numbers::sqrt3_v<long double> * 1il;
  expect(forward_real({3, 2}, {.axes = {1, 0}, .size = {3, 2}}), arange(6),
         {6, -2.0L * root, 2.0L * root, -4, root - 1.0L, -root - 1.0L});
}

TEST_P(FieldCases, HalfInputIsSummedInFloat) {
  const auto half_ones = [](const Dims& shape, int count) {
    Job job = forward_real(shape, {});
    job.input.dtype = DType::float16;
    return run_job(job, device(), Values(count, 1));
  };
  EXPECT_EQ(half_ones({64, 64, 64}, 262144)[0], Exact(262144));
  expect_values(half_ones({6}, 6), {6, 0, 0, 0});
}

TEST_P(FieldCases, IntegersAreScaledOnLoadWithNoCopy) {
  Job job = forward_real({2048}, {.load = {steps::scale(0.5)}});
  job.input.dtype = DType::int16;
  Values expected(1025);
  expected[0] = -33554432;
  expect(job, Values(2048, -32768), expected);
}

TILEFFT_ON_EVERY_BACK_END(FieldCases);

}  // namespace
}  // namespace tilefft::testing
