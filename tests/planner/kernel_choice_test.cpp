#include "planner/kernel_choice.hpp"

#include "planner/banks.hpp"
#include "planner/factorize.hpp"
#include "planner/kernel_literal.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

LineKernel kernel_for(DType type, const Dims& shape, int architecture = 90) {
  const Job job =
      packed_job(type, shape, {.axes = {1}, .kind = is_complex(type) ? Kind::c2c : Kind::r2c});
  return choose_kernel(
      make_schedule(make_problem(job.input, job.output, job.options)).sweeps[0].passes[0],
      hardware_of(architecture));
}

TEST(KernelChoice, EverySmoothLengthThatFitsGetsAKernelWithinTheLimits) {
  for (const int architecture : {75, 86, 90}) {
    const Hardware hardware = hardware_of(architecture);
    for (const DType type : {DType::complex64, DType::complex128}) {
      for (std::int64_t length = 1; length * size_of(type) <= hardware.block_shared_bytes;
           length = next_smooth(length + 1, 13)) {
        const LineKernel kernel =
            kernel_for(type, {3, length, length % 3 == 0 ? 100 : 1}, architecture);
        ASSERT_EQ(kernel.fft.length(), length);
        ASSERT_LE(kernel.fft.thread_count(), Hardware::max_block_threads) << length;
        ASSERT_LE(
            kernel.resident_blocks * (kernel.shared_bytes() + hardware.reserved_shared_bytes()),
            hardware.shared_bytes)
            << length;
      }
    }
  }
}

TEST(KernelChoice, ANewBatchSizeNeedsNoNewKernel) {
  for (const std::int64_t inner : {1, 3, 500}) {
    const std::string first = to_literal(kernel_for(DType::complex64, {1, 256, inner}));
    EXPECT_EQ(to_literal(kernel_for(DType::complex64, {2, 256, inner})), first);
    EXPECT_EQ(to_literal(kernel_for(DType::complex64, {99999, 256, inner})), first);
  }
}

TEST(KernelChoice, AStridedAxisTakesWholeCacheLinesOfAdjacentLines) {
  for (const DType type : {DType::complex64, DType::complex128}) {
    for (const std::int64_t length : {7, 64, 360, 512}) {
      const LineKernel kernel = kernel_for(type, {4, length, 500});
      EXPECT_EQ(kernel.fft.stages[0].order, tile::thread_order::across_lines);
      EXPECT_GE(kernel.fft.lines * size_of(type), 128) << length;
    }
  }
}

TEST(KernelChoice, LongPowersOfTwoHaveNoBankConflicts) {
  for (const DType type : {DType::complex64, DType::complex128, DType::float32}) {
    for (int length = 512; length <= 8192; length *= 2) {
      EXPECT_EQ(worst_conflict(kernel_for(type, {4, length})), 1) << length;
    }
  }
}

TEST(KernelChoice, RefusesWhatTheGpuCannotDoAndSaysWhatWould) {
  EXPECT_THAT(
      [] {
        kernel_for(DType::complex64, {1, 1009});
      },
      refuses<Unsupported>("axis 1", "factor 1009", "CPU", "1014"));
  EXPECT_THAT(
      [] {
        kernel_for(DType::complex64, {1, 32768});
      },
      refuses<Unsupported>("32768", "29056", "CPU"));
  EXPECT_THAT([] { hardware_of(61); }, refuses("sm_61", "75"));
}

}  // namespace
}  // namespace tilefft::testing
