#include "planner/kernel_choice.hpp"

#include "planner/banks.hpp"
#include "planner/factorize.hpp"
#include "planner/kernel_literal.hpp"
#include "planner/schedule.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

PassKernel kernel_for(DType type, const Dims& shape, int architecture = 90) {
  const Job job =
      packed_job(type, shape, {.axes = {1}, .kind = is_complex(type) ? Kind::c2c : Kind::r2c});
  const Hardware hardware = hardware_of(architecture);
  return choose_kernel(make_schedule(make_problem(job.input, job.output, job.options), &hardware)
                           .sweeps[0]
                           .passes[0],
                       hardware);
}

TEST(KernelChoice, EverySmoothLengthThatFitsGetsAKernelWithinTheLimits) {
  for (const int architecture : {75, 86, 90}) {
    const Hardware hardware = hardware_of(architecture);
    for (const DType type : {DType::complex64, DType::complex128}) {
      for (std::int64_t length = 1; length * size_of(type) <= hardware.block_shared_bytes;
           length = next_smooth(length + 1, 13)) {
        const PassKernel kernel =
            kernel_for(type, {3, length, length % 3 == 0 ? 100 : 1}, architecture);
        ASSERT_EQ(kernel.lines[0].fft.length(), length);
        ASSERT_LE(kernel.thread_count(), Hardware::max_block_threads) << length;
        ASSERT_LE(
            kernel.resident_blocks * (kernel.shared_bytes() + hardware.reserved_shared_bytes()),
            hardware.shared_bytes)
            << length;
      }
    }
  }
}

TEST(KernelChoice, EveryPassOfSeveralAxesGetsAKernelWithinTheLimits) {
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Hardware hardware = hardware_of(random.pick({75, 80, 90, 90, 120}));
    const bool real = random.one_in(2);
    const DType type = random.pick({DType::complex64, DType::complex128});
    Options options{.kind = real ? Kind::r2c : Kind::c2c};
    if (random.one_in(4)) options.filter = View(nullptr, type, {});
    Dims shape;
    for (std::int64_t axes = random.between(2, 3); axes > 0; --axes) {
      options.size.push_back(next_smooth(random.between(2, random.pick({8, 60, 300, 1500})), 13));
      shape.push_back(random.one_in(2) ? options.size.back()
                                       : random.between(1, options.size.back()));
    }
    const Job job = packed_job(real ? real_type_of(type) : type, shape, options);
    SCOPED_TRACE(to_string(job));
    const Schedule schedule =
        make_schedule(make_problem(job.input, job.output, job.options), &hardware);
    for (const Pass& pass : schedule.sweeps[0].passes) {
      const PassKernel kernel = choose_kernel(pass, hardware);
      ASSERT_LE(kernel.thread_count(), Hardware::max_block_threads);
      ASSERT_LE(kernel.shared_bytes(), hardware.block_shared_bytes);
      ASSERT_LE(kernel.cluster, hardware.max_cluster());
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
      const PassKernel kernel = kernel_for(type, {4, length, 500});
      EXPECT_EQ(kernel.lines[0].fft.stages[0].order, tile::thread_order::across_lines);
      EXPECT_GE(kernel.lines[0].fft.lines * size_of(type), 128) << length;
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
