// `workers`: the same values, and no trouble from callers' threads, callbacks or fork.
#include <sched.h>

#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "support/check.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::testing {
namespace {

Values with_workers(Job job, int workers) {
  job.options.workers = workers;
  return run_job(job, cpu(), random_values(job.input, 1));
}

Job plane() { return packed_job(DType::complex64, {300, 256}, {.axes = {0, 1}}); }

TEST(Workers, GiveTheBitsOfOneThread) {
  for (const Job& job :
       {plane(), packed_job(DType::float64, {40, 3000}, {.axes = {1}, .kind = Kind::r2c}),
        packed_job(DType::complex64, {99225}, {.axes = {0}}),
        packed_job(DType::float64, {177147}, {.axes = {0}, .kind = Kind::r2c}),
        packed_job(DType::float64, {300000}, {.axes = {0}, .kind = Kind::r2c}),
        packed_job(DType::float64, {300000},
                   {.axes = {0}, .crop = {{0, 70001}}, .kind = Kind::r2c}),
        packed_job(DType::complex128, {150001}, {.axes = {0}, .kind = Kind::c2r}),
        packed_job(DType::complex64, {40009}, {.axes = {0}})}) {
    EXPECT_TRUE(with_workers(job, -1) == with_workers(job, 1)) << to_string(job);
  }
}

TEST(Workers, GiveTheBitsOfOneThreadThroughAFilter) {
  for (const DType type : {DType::complex64, DType::complex128}) {
    Job job = packed_job(type, {3, 131, 131}, {.axes = {1}});
    job.options.filter = View(nullptr, type, {1, 131, 131});
    EXPECT_TRUE(with_workers(job, 2) == with_workers(job, 1)) << name_of(type);
  }
}

TEST(Workers, TakeEveryItemOnceWhetherAwakeOrAsleep) {
  for (int round = 0; round < 600; ++round) {
    if (round % 50 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const int workers = 2 + round % 11;
    std::vector<std::atomic<int>> visits(1 + round % 97);
    std::vector<std::atomic<int>> inside(workers);
    share_out(workers, std::ssize(visits), [&](int worker, Span span) {
      EXPECT_EQ(inside.at(worker)++, 0);
      for (std::int64_t item = span.first; item < span.end; ++item) ++visits.at(item);
      --inside[worker];
    });
    ASSERT_EQ(std::count(visits.begin(), visits.end(), 1), std::ssize(visits)) << round;
  }
}

TEST(Workers, ShareOneSumAndManySums) {
  for (const int channels : {1, 70}) {
    const Job job = packed_job(
        DType::float32, {channels, 700 / channels + 1, 256},
        {.axes = {2}, .store = {steps::squared_magnitude()}, .kind = Kind::r2c, .reduce = {1}});
    expect_values(with_workers(job, 4), with_workers(job, 1));
  }
}

TEST(Workers, ServeCallersThatComeTogether) {
  const Values expected = with_workers(plane(), 1);
  std::vector<std::future<Values>> results(4);
  for (auto& result : results) result = std::async(std::launch::async, with_workers, plane(), 2);
  for (auto& result : results) EXPECT_TRUE(result.get() == expected);
}

Job with_callback(const std::function<void()>& body) {
  Job job = plane();
  job.options.store = {steps::callback(
      {.cpu = [=](std::complex<double> value, Index, void*) { return body(), value; }})};
  return job;
}

TEST(Workers, PassOnACallbacksExceptionAndKeepWorking) {
  EXPECT_THROW(with_workers(with_callback([] { throw std::range_error("mine"); }), 2),
               std::range_error);
  EXPECT_TRUE(with_workers(plane(), 2) == with_workers(plane(), 1));
}

TEST(Workers, StayWithinTheAffinity) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
    with_workers(with_callback([&] {
                   const std::lock_guard lock(mutex);
                   seen.insert(std::this_thread::get_id());
                 }),
                 8);
  }).join();
  EXPECT_EQ(seen.size(), 1);
}

TEST(Workers, RunInTheChildOfAFork) {
  const Values expected = with_workers(plane(), 2);
  EXPECT_EXIT(_exit(with_workers(plane(), 2) == expected ? 0 : 1), ::testing::ExitedWithCode(0),
              "");
}

TEST(OwnScratch, ServesATransformThatRunsAsItsThreadEnds) {
  struct Last {
    Values* result;
    ~Last() { *result = with_workers(plane(), 1); }
  };
  Values first;
  Values last;
  std::thread([&] {
    thread_local const Last at_exit{&last};
    first = with_workers(plane(), 1);
  }).join();
  EXPECT_TRUE(first == last);
}

TEST(Workers, MustNotBeZero) {
  EXPECT_THAT([] { with_workers(plane(), 0); }, refuses("workers: 0"));
}

}  // namespace
}  // namespace tilefft::testing
