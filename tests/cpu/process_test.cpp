// The library as a guest in a process: its caches, forks and interruptions.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support/check.hpp"
#include "support/host.hpp"
#include "support/recent.hpp"

namespace tilefft::testing {
namespace {

auto& sizes =
    *new Recent<int, int>(4, 100, [](const int& bytes) { return static_cast<std::size_t>(bytes); });

/// Whether it was in the cache, as it is afterwards.
bool finds(int bytes) {
  bool found = true;
  sizes.find_or_make(bytes, [&] { return found = false, bytes; });
  return found;
}

TEST(Caches, AreBoundedInBytesAndInEntries) {
  empty_caches();
  for (const int bytes : {40, 50, 40, 30}) finds(bytes);
  EXPECT_TRUE(finds(40) && finds(30));
  EXPECT_FALSE(finds(50));
  EXPECT_FALSE(finds(1000));
  EXPECT_TRUE(finds(1000));
  for (const int bytes : {1, 2, 3, 4, 5}) EXPECT_FALSE(finds(bytes));
  EXPECT_TRUE(finds(2));
  EXPECT_FALSE(finds(1));
}

TEST(Caches, KeepTheLargeEntriesThatALoopComesBackTo) {
  empty_caches();
  for (const int bytes : {1000, 2000, 1, 1000, 2000}) EXPECT_FALSE(finds(bytes));
  EXPECT_FALSE(finds(2));
  for (const int bytes : {1000, 2000, 1, 2}) EXPECT_TRUE(finds(bytes));
}

TEST(Caches, KeepOnlyTheLastOfEverNewLargeEntries) {
  empty_caches();
  for (const int bytes : {1000, 2000, 3000}) finds(bytes);
  EXPECT_TRUE(finds(3000));
  EXPECT_FALSE(finds(2000));
}

TEST(Caches, AreEmptiedWhenAnAllocationFails) {
  finds(7);
  EXPECT_THAT([] { Memory(std::size_t{1} << 60, cpu()); }, refuses<OutOfMemory>("cannot allocate"));
  EXPECT_FALSE(finds(7));
}

TEST(Caches, KnowWhatAPlanHolds) {
  const View prime(nullptr, DType::complex128, {100003});
  const std::size_t line = 100003 * 16;
  EXPECT_THAT(Plan(prime, prime).table_bytes(),
              ::testing::AllOf(::testing::Gt(3 * line), ::testing::Lt(7 * line)));
}

TEST(Host, TellsWhichMemoryItCanRead) {
  const char here = 0;
  EXPECT_TRUE(is_readable(&here));
  EXPECT_FALSE(is_readable(reinterpret_cast<const void*>(0x1000)));
}

TEST(Host, RefusesAHugeSpectrumBeforeItMakesAnyTable) {
  const View signal(nullptr, DType::float32, {1000});
  const WelchOptions options{.nfft = std::int64_t{1} << 40};
  const View output(nullptr, DType::float32, welch_info(signal, options).shape);
  EXPECT_THAT([&] { SpectrumPlan(signal, output, options); },
              refuses<OutOfMemory>("nfft", "1099511627776", "this machine has"));
}

TEST(Forks, LeaveAChildThatWorksWhileOthersPlan) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's allocator can stay locked in the child";
#endif
  const auto run = [](std::int64_t segment) {
    std::vector<float> samples(1000, 1);
    std::vector<float> power(segment / 2 + 1);
    mean_spectrum({samples.data(), {1000}}, {power.data(), {power.size()}}, {.segment = segment});
    return std::abs(power[0] / static_cast<float>(segment * segment) - 1) < 1e-5;
  };
  std::atomic<bool> is_done = false;
  const auto plan = [&] {
    for (int i = 0; !is_done; ++i) run(10 + i % 90);
  };
  const std::jthread others[] = {std::jthread(plan), std::jthread(plan)};
  for (int child = 0; child < 100; ++child) {
    if (fork() == 0) {
      alarm(20);
      _exit(run(100 + child) ? 0 : 1);
    }
    int status = -1;
    wait(&status);
    EXPECT_EQ(status, 0);
  }
  is_done = true;
}

TEST(Interrupts, StopEveryWorkerOfAJobThatWouldTakeHours) {
  struct Stopped {};
  std::vector<float> values(1 << 20);
  std::vector<float> power(values.size() / 2 + 1);
  for (const int workers : {1, 2}) {
    for (const std::int64_t length : {4096, 1 << 20}) {
      const InterruptScope scope([] { throw Stopped{}; });
      EXPECT_THROW(
          rfft({values.data(), {1 << 30, length}, {0, 1}}, {power.data(), {1, length / 2 + 1}},
               {.axes = {1},
                .store = {steps::squared_magnitude()},
                .reduce = {0},
                .workers = workers}),
          Stopped);
    }
  }
  expect_correct(packed_job(DType::complex64, {64, 1024}, {.axes = {1}, .workers = 2}), cpu());
}

}  // namespace
}  // namespace tilefft::testing
