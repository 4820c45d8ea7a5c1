// NVRTC and the cache on disk. None of this needs a GPU.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "gpu/cuda/disk_cache.hpp"
#include "gpu/platform.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

namespace fs = std::filesystem;

class KernelCache : public ::testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(folder_);
    use(folder_);
  }
  void TearDown() override {
    use(before_);
    fs::remove_all(folder_);
  }

  static void use(const fs::path& folder) { setenv("TILEFFT_CACHE_DIR", folder.c_str(), 1); }

  static void fill(const Job& job, int architecture = 90) {
    precompile(job.input, job.output, job.options, architecture);
  }
  static void fill(std::int64_t batch = 4) {
    fill(packed_job(DType::complex64, {batch, 3}, {.axes = {1}}));
  }

  std::vector<fs::path> entries() const { return {fs::directory_iterator(folder_), {}}; }

  static std::string contents(const fs::path& file) {
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / fmt::format("tilefft-cache-test-{}", getpid());
  fs::path before_ = system_info().cache_directory;
};

TEST_F(KernelCache, KernelsCompileForEveryArchitecture) {
  // Both methods for a prime in one block, and two parts of a real line.
  for (const int architecture : {75, 80, 86, 89, 100, 120}) {
    for (const auto& [length, method] : {std::pair{37, "Rader"}, {83, "Bluestein"}}) {
      const Job job = packed_job(DType::complex64, {4, length}, {.axes = {1}});
      EXPECT_THAT(explain(job.input, job.output, job.options, architecture).text(),
                  ::testing::HasSubstr(method));
      fill(job, architecture);
    }
    fill(packed_job(DType::float32, {1 << 19}, {.kind = Kind::r2c}), architecture);
  }
  EXPECT_EQ(entries().size(), 24);
}

TEST_F(KernelCache, EveryGpuOfCuda13IsKnown) {
  const Job job = packed_job(DType::complex64, {4, 8}, {.axes = {1}});
  for (const int architecture : {88, 103, 110, 121}) {
    fill(job, architecture);
    EXPECT_EQ(explain(job.input, job.output, job.options, architecture).passes.size(), 1);
  }
  EXPECT_EQ(entries().size(), 4);
}

TEST_F(KernelCache, SmallJobsOfAnyLengthShareOneKernel) {
  for (int length = 2; length < 256; ++length) {
    Job job = packed_job(DType::complex64, {4, length}, {.axes = {1}});
    job.options.effort = Effort::automatic;
    fill(job);
  }
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(KernelCache, SmallJobsWithStepsFiltersAndSumsNeedNoKernelOfTheirOwn) {
  for (int seed = 0; seed < 100; ++seed) {
    Job job = random_job(seed, {.any_length = true,
                                .windows = seed % 2 == 0,
                                .fused = true,
                                .summed = seed % 3 == 0,
                                .trig = seed % 4 == 0});
    job.options.effort = Effort::quick;
    const Problem problem = make_problem(job.input, job.output, job.options);
    if (problem.compute == Scalar::float32 && !problem.load.callback && !problem.store.callback)
      fill(job);
  }
  EXPECT_EQ(entries().size(), 3);
}

TEST_F(KernelCache, SumsTrendsAndALongChirpCompile) {
  fill(packed_job(DType::float32, {2, 1048583},
                  {.axes = {1}, .load = {steps::detrend()}, .kind = Kind::r2c, .reduce = {0}}));
  EXPECT_GE(entries().size(), 7);
}

TEST_F(KernelCache, DirectSumsCompile) {
  for (const DType type : {DType::float32, DType::float64, DType::complex64, DType::complex128})
    cuda_backend::fill_cache(cuda_backend::direct_sum_request(type, 90));
  EXPECT_EQ(entries().size(), 4);
}

TEST_F(KernelCache, RoutinesCompile) {
  for (const Scalar compute : {Scalar::float32, Scalar::float64})
    cuda_backend::fill_cache(cuda_backend::routines_request(compute, 90));
  EXPECT_EQ(entries().size(), 2);
}

TEST_F(KernelCache, KernelsThatFinishFramesCompile) {
  for (const auto& [kind, finish] : {std::pair{Kind::r2c, Finish{Finish::Kind::bands}},
                                     {Kind::c2r, {Finish::Kind::overlap, 160}}}) {
    Options options{.axes = {1}, .size = {400}, .kind = kind};
    if (kind == Kind::r2c) options.store = {steps::squared_magnitude()};
    Job job = packed_job(kind == Kind::r2c ? DType::float32 : DType::complex64,
                         {100, kind == Kind::r2c ? 400 : 201}, options);
    job.output.dtype = DType::float32;
    Problem problem = make_problem(job.input, job.output, job.options);
    problem.finish = finish;
    cuda_backend::precompile(problem, 90, true);
  }
  EXPECT_EQ(entries().size(), 2);
}

TEST_F(KernelCache, RandomJobsCompile) {
  for (int seed = 0; seed < 12; ++seed)
    fill(random_job(seed, {.windows = seed % 2 == 1, .fused = seed >= 4}));
  EXPECT_GE(entries().size(), 12);
}

TEST_F(KernelCache, AClusterKernelCompiles) {
  fill(packed_job(DType::complex64, {4, 256, 256}, {.axes = {1, 2}}));
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(KernelCache, ACallbackIsPartOfTheKey) {
  for (const char* result : {"value", "float2{}"}) {
    const auto source = fmt::format(
        "float2 callback(float2 value, const long long*, void*) {{ return {}; }}", result);
    fill(packed_job(DType::complex64, {4}, {.load = {steps::callback({.cuda = source})}}));
  }
  EXPECT_EQ(entries().size(), 2);
}

TEST_F(KernelCache, ACallbacksErrorHasTheCompilersMessageAndTheUsersLine) {
  const auto compile = [](const char* source) {
    return [=] {
      fill(packed_job(DType::complex64, {4}, {.store = {steps::callback({.cuda = source})}}));
    };
  };
  EXPECT_THAT(
      compile("float2 callback(float2 value, const long long*, void*) {\n\n  return valeu;\n}"),
      refuses("store_callback(3)", "\"valeu\" is undefined"));
  EXPECT_THAT(compile("float2 other() { return {}; }"), refuses("callback(V value"));
}

TEST_F(KernelCache, AnotherBatchSizeFindsTheSameEntry) {
  fill(4);
  const auto written = fs::last_write_time(entries().at(0));
  fill(5000);
  ASSERT_EQ(entries().size(), 1);
  EXPECT_EQ(fs::last_write_time(entries()[0]), written);
}

TEST_F(KernelCache, ADamagedEntryIsRebuilt) {
  fill();
  const fs::path entry = entries().at(0);
  const std::string whole = contents(entry);
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), flipped}) {
    std::ofstream(entry, std::ios::binary) << damaged;
    fill();
    EXPECT_TRUE(contents(entry) == whole);
  }
}

TEST_F(KernelCache, FillingACacheThatCannotBeWrittenIsAnError) {
  use("/dev/null/cache");
  EXPECT_THAT([] { fill(); }, refuses<Error>("/dev/null/cache", "TILEFFT_CACHE_DIR"));
}

TEST_F(KernelCache, APlanWorksWithTheCacheUnwritableOrOff) {
  if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
  use("/dev/null/cache");
  expect_correct(packed_job(DType::complex64, {3, 78, 5}, {.axes = {1}}), cuda());
  use("");
  expect_correct(packed_job(DType::complex64, {3, 77, 5}, {.axes = {1}}), cuda());
  EXPECT_TRUE(entries().empty());
}

}  // namespace
}  // namespace tilefft::testing
