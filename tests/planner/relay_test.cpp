// Which jobs run as relays, their scratch, and the order of their tickets.
#include <map>

#include "cuda/relay_on_host.hpp"
#include "gpu/plan/effort.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

Schedule schedule_on(const Hardware& hardware, DType type, const Dims& shape,
                     const Options& options) {
  const Job job = packed_job(type, shape, options);
  return gpu_schedule(make_problem(job.input, job.output, job.options), hardware);
}

std::vector<std::size_t> launch_sizes(const Schedule& schedule) {
  std::vector<std::size_t> sizes;
  for (const Passes launch : launches_of(schedule.loops[0].passes)) sizes.push_back(launch.size());
  return sizes;
}

TEST(Relays, AreChosenWhereASliceFitsL2AndTheWholeDoesNot) {
  using ::testing::ElementsAre;
  const auto sizes = [](const Dims& shape, const Dims& axes, int architecture = 90) {
    return launch_sizes(
        schedule_on(hardware_of(architecture), DType::complex64, shape, {.axes = axes}));
  };
  EXPECT_THAT(sizes({300, 512, 512}, {1, 2}), ElementsAre(2));
  EXPECT_THAT(sizes({512, 512, 512}, {0, 1, 2}), ElementsAre(2, 1));
  EXPECT_THAT(sizes({300, 1 << 18}, {1}), ElementsAre(2));
  EXPECT_THAT(sizes({1, 1 << 24}, {1}), ElementsAre(2, 1));
  EXPECT_THAT(sizes({4, 512, 512}, {1, 2}), ElementsAre(1, 1));
  EXPECT_THAT(sizes({4, 4096, 4096}, {1, 2}), ElementsAre(1, 1));
  EXPECT_THAT(sizes({300, 1024, 1024}, {1, 2}, 86), ElementsAre(1, 1));
}

TEST(Relays, ARingTakesTheSameScratchWhateverTheBatch) {
  const auto cropped = [](std::int64_t batch) {
    return schedule_on(hardware_of(90), DType::complex64, {batch, 512, 512},
                       {.axes = {1, 2}, .crop = {{0, 256}, {0, 256}}});
  };
  EXPECT_EQ(cropped(9000).chunk_count(), 1);
  EXPECT_EQ(cropped(9000).scratch_bytes, cropped(100).scratch_bytes);
  EXPECT_LT(cropped(9000).scratch_bytes, 25 << 20);
}

TEST(Relays, TheirCountersKeepToTheScratchLimit) {
  for (const std::size_t limit : {0, 100, 1 << 20, 16 << 20, 64 << 20}) {
    for (const std::int64_t kept : {512, 256}) {
      const Schedule schedule =
          schedule_on(hardware_of(90), DType::complex64, {300, 512, 512},
                      {.axes = {1, 2}, .crop = {{0, kept}, {0, kept}}, .scratch_limit = limit});
      const std::size_t one_item = kept == 512 ? 0 : 512 * kept * 8;
      EXPECT_LE(schedule.scratch_bytes, std::max(limit, one_item));
    }
  }
}

TEST(Relays, EveryTaskRunsOnceAndAfterAllThatItNeeds) {
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto count = static_cast<int>(random.between(2, max_relay_passes));
    const auto slices = static_cast<unsigned>(random.between(1, 24));
    const double step = 1 + static_cast<double>(random.between(0, 30)) / 10;
    const auto least_ring = static_cast<long_index>(std::ceil((count - 1) * step + 1));
    const long_index ring = std::min<long_index>(least_ring + random.between(0, 2), slices);
    std::vector<Pass> passes(count);
    RelayKernel kernel{std::vector<PassKernel>(count), {}};
    for (int i = 0; i < count; ++i) {
      const long_index items = random.between(1, random.one_in(3) ? 3 : 24);
      passes[i].relay = {count - 1 - i, items, i * step, ring};
      passes[i].batch.count = items * slices;
    }
    const RelayOrder order = order_of(passes, kernel);

    std::map<std::pair<int, unsigned>, std::set<unsigned>> done;
    const auto is_done = [&](int pass, unsigned slice) {
      return done[{pass, slice}].size() == order.passes[pass].blocks;
    };
    play_relay(order, count, random.pick({1, 1, 2, 7, 10000}), [&](const RelayTask& task) {
      EXPECT_TRUE(task.pass == 0 || is_done(task.pass - 1, task.slice));
      EXPECT_TRUE(task.slice < order.ring || is_done(count - 1, task.slice - order.ring));
      EXPECT_LT(task.block, order.passes[task.pass].blocks);
      EXPECT_TRUE((done[{task.pass, task.slice}].insert(task.block).second));
    });
    for (unsigned slice = 0; slice < slices; ++slice) ASSERT_TRUE(is_done(count - 1, slice));
  }
}

}  // namespace
}  // namespace tilefft::testing
