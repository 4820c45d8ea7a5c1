#include "gpu/plan/kernel_choice.hpp"

#include "gpu/plan/banks.hpp"
#include "gpu/plan/gpu_model.hpp"
#include "gpu/plan/kernel_literal.hpp"
#include "line/tables/factorize.hpp"
#include "planner/schedule.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

std::vector<Pass> passes_of(const Job& job, const Hardware& hardware) {
  return make_schedule(make_problem(job.input, job.output, job.options), GpuModel(hardware))
      .loops[0]
      .passes;
}

PassKernel kernel_for(DType type, const Dims& shape, int architecture = 90) {
  const Job job =
      packed_job(type, shape, {.axes = {1}, .kind = is_complex(type) ? Kind::c2c : Kind::r2c});
  const Hardware hardware = hardware_of(architecture);
  return choose_kernel(passes_of(job, hardware)[0], hardware);
}

TEST(KernelChoice, EveryLengthGetsKernelsWithinEachGpusLimits) {
  Random random(5);
  for (int trial = 0; trial < 2400; ++trial) {
    const Hardware hardware = hardware_of(std::array{75, 80, 86, 89, 90, 100, 110, 120}[trial % 8]);
    const auto drawn =
        static_cast<std::int64_t>(std::exp2((random.real() + 1) * (trial % 2 == 0 ? 8 : 14)));
    const std::int64_t length = random.one_in(2) ? drawn : next_smooth(drawn, 13);
    const DType type =
        random.pick({DType::complex64, DType::complex128, DType::float32, DType::float64});
    const Job job = packed_job(type, {3, length, random.pick({1, 1, 3, 100})},
                               {.axes = {1}, .kind = is_complex(type) ? Kind::c2c : Kind::r2c});
    SCOPED_TRACE(to_string(job) + " on sm_" + std::to_string(hardware.architecture));
    for (const Pass& pass : passes_of(job, hardware)) {
      const auto kernels = rank_kernels(pass, hardware, 1);
      ASSERT_EQ(kernels.size(), 1);
      const PassKernel& kernel = kernels[0];
      ASSERT_LE(kernel.thread_count(), Hardware::max_block_threads);
      ASSERT_LE(kernel.resident_blocks * (kernel.shared_bytes() + hardware.reserved_shared_bytes()),
                hardware.shared_bytes);
    }
  }
}

TEST(KernelChoice, EveryPassOfSeveralAxesGetsAKernelWithinTheLimits) {
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    Hardware hardware = hardware_of(random.pick({75, 80, 90, 90, 110, 120}));
    if (seed % 2 == 1) hardware.max_cluster = std::min(hardware.max_cluster, 1 << seed % 3);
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
    for (const Pass& pass : passes_of(job, hardware)) {
      const PassKernel kernel = choose_kernel(pass, hardware);
      ASSERT_LE(kernel.thread_count(), Hardware::max_block_threads);
      ASSERT_LE(kernel.shared_bytes(), hardware.block_shared_bytes);
      ASSERT_LE(kernel.cluster, hardware.max_cluster);
    }
  }
}

TEST(KernelChoice, ASplitLineKeepsToTheClustersThatFit) {
  for (const int most : {1, 2, 4}) {
    Hardware hardware = hardware_of(90);
    hardware.max_cluster = most;
    for (const int length : {20000, 1 << 15, 50000, 1 << 16}) {
      const Job job = packed_job(DType::complex64, {3, length}, {.axes = {1}});
      for (const Pass& pass : passes_of(job, hardware))
        EXPECT_LE(choose_kernel(pass, hardware).cluster, most) << length;
    }
  }
}

TEST(KernelChoice, ALargeBatchOfLongUnevenLinesTakesNoCluster) {
  const auto passes = [](std::int64_t batch, std::int64_t length) {
    const Job job = packed_job(DType::complex64, {batch, length}, {.axes = {1}});
    return passes_of(job, hardware_of(90)).size();
  };
  EXPECT_EQ(passes(2000, 48000), 2);
  EXPECT_EQ(passes(2, 48000), 1);
  EXPECT_EQ(passes(2000, 32768), 1);
}

TEST(KernelChoice, RadersMethodReplacesAButterflyThatWouldLeaveMostThreadsIdle) {
  for (const std::int64_t length : {5 * 31, 9 * 31})
    EXPECT_EQ(kernel_for(DType::float64, {4, 2 * length}).lines[0].method, Method::rader) << length;
  EXPECT_EQ(kernel_for(DType::complex64, {4, 17 * 16}).lines[0].method, Method::butterflies);
}

TEST(KernelChoice, APlaneWithALargePrimeStillFillsItsMultiprocessor) {
  const Job job = packed_job(DType::float64, {9000, 85, 85}, {.axes = {1, 2}, .kind = Kind::r2c});
  const Hardware hardware = hardware_of(90);
  const PassKernel kernel = choose_kernel(passes_of(job, hardware)[0], hardware);
  EXPECT_GE(kernel.thread_count() * kernel.resident_blocks, 500);
}

TEST(KernelChoice, ANewBatchSizeNeedsNoNewKernel) {
  for (const std::int64_t inner : {1, 3, 500}) {
    const std::string first = to_literal(kernel_for(DType::complex64, {1, 256, inner}));
    EXPECT_EQ(to_literal(kernel_for(DType::complex64, {2, 256, inner})), first);
    EXPECT_EQ(to_literal(kernel_for(DType::complex64, {99999, 256, inner})), first);
  }
  EXPECT_EQ(to_literal(kernel_for(DType::complex64, {1, 16})),
            to_literal(kernel_for(DType::complex64, {99999, 16})));
}

TEST(KernelChoice, AStridedAxisTakesWholeCacheLinesOfAdjacentLines) {
  for (const DType type : {DType::complex64, DType::complex128}) {
    for (const std::int64_t length : {7, 64, 360, 512}) {
      const PassKernel kernel = kernel_for(type, {40, length, 500});
      EXPECT_EQ(kernel.lines[0].fft.stages[0].order, tile::thread_order::across_lines);
      EXPECT_GE(kernel.lines[0].fft.lines * size_of(type), 128) << length;
    }
  }
}

TEST(KernelChoice, ALonePlaneHasBlocksForMostMultiprocessors) {
  EXPECT_GE(1024 / kernel_for(DType::complex64, {1, 1024, 1024}).items, 128);
}

TEST(KernelChoice, LongPowersOfTwoHaveNoBankConflicts) {
  for (const DType type : {DType::complex64, DType::complex128, DType::float32}) {
    for (int length = 512; length <= 8192; length *= 2) {
      EXPECT_EQ(worst_conflict(kernel_for(type, {4, length})), 1) << length;
    }
  }
}

TEST(KernelChoice, RefusesWhatNoGpuCouldHold) {
  EXPECT_THAT(
      [] {
        kernel_for(DType::complex64, {1, std::int64_t{1} << 45});
      },
      refuses<Unsupported>("axis 1", "three passes"));
  EXPECT_THAT([] { hardware_of(61); }, refuses("sm_61", "75"));
}

}  // namespace
}  // namespace tilefft::testing
