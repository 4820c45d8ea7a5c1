// What tilefft does with each answer of the driver. It runs on idle_driver.cpp, and needs no GPU.
#include <sys/mman.h>

#include "cuda/substitute.hpp"
#include "gpu/cuda/clusters.hpp"
#include "gpu/cuda/compiler.hpp"
#include "support/check.hpp"
#include "support/recent.hpp"

namespace tilefft::testing {
namespace {

using cuda_backend::Driver;
using cuda_backend::Gpu;
using ::testing::ElementsAre;

template <auto Entry, class Value>
auto answering(Value value) {
  return Substitute<Entry>([=](Value* answer, auto...) { return *answer = value, CUDA_SUCCESS; });
}

/// Each test has a new sm_90, as after a reset.
class DriverAnswers : public ::testing::Test {
 protected:
  static inline unsigned long long context_id = 0;
  DriverAnswers() { ++context_id; }

  /// Notes each call, and answers `result` to the first.
  template <auto Entry>
  auto noting(const char* name, CUresult result = CUDA_SUCCESS) {
    return Substitute<Entry>([=, this](auto... given) mutable {
      calls.emplace_back(name);
      if constexpr (std::is_same_v<decltype(std::get<0>(std::tuple{given...})), CUdeviceptr*&&>)
        *std::get<0>(std::tuple{given...}) = 256;
      return std::exchange(result, CUDA_SUCCESS);
    });
  }

  std::map<CUdevice_attribute, int> attributes{{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9}};
  std::vector<std::string> calls;

 private:
  TILEFFT_SUBSTITUTE(cuDeviceGetCount) count_ = answering<&Driver::cuDeviceGetCount>(1);
  TILEFFT_SUBSTITUTE(cuCtxGetId)
  id_{[](CUcontext, auto* id) { return *id = context_id, CUDA_SUCCESS; }};
  TILEFFT_SUBSTITUTE(cuDeviceGetAttribute)
  attributes_{[this](int* value, auto which, CUdevice) {
    return *value = attributes[which], CUDA_SUCCESS;
  }};
};

TEST_F(DriverAnswers, WithoutPoolsMemoryIsFreedAfterItsStreamAndKeptForAGraph) {
  const auto pool = noting<&Driver::cuMemPoolCreate>("pool");
  const auto allocate = noting<&Driver::cuMemAlloc>("allocate");
  const auto wait = noting<&Driver::cuStreamSynchronize>("wait");
  const auto release = noting<&Driver::cuMemFree>("free");
  EXPECT_NO_THROW(Memory(64, cuda(), CU_STREAM_PER_THREAD));
  EXPECT_THAT(std::exchange(calls, {}), ElementsAre("allocate", "wait", "free"));

  const TILEFFT_SUBSTITUTE(cuStreamIsCapturing) capturing([](CUstream, auto* status) {
    return *status = CU_STREAM_CAPTURE_STATUS_ACTIVE, CUDA_SUCCESS;
  });
  EXPECT_NO_THROW(Memory(64, cuda(), CU_STREAM_PER_THREAD));
  EXPECT_THAT(calls, ElementsAre("allocate"));
}

TEST_F(DriverAnswers, AFailedAllocationEmptiesTheCachesAndThePoolAndTriesAgain) {
  static auto& cache = *new Recent<int, int>(1, 1, [](const int&) { return std::size_t{1}; });
  cache.find_or_make(0, [] { return 1; });
  attributes[CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED] = 1;
  const auto pool = answering<&Driver::cuMemPoolCreate>(reinterpret_cast<CUmemoryPool>(this));
  const auto trim = noting<&Driver::cuMemPoolTrimTo>("trim");
  const auto allocate = noting<&Driver::cuMemAlloc>("allocate", CUDA_ERROR_OUT_OF_MEMORY);
  const auto borrow = noting<&Driver::cuMemAllocFromPoolAsync>("borrow", CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_NO_THROW(Memory(64, cuda()));
  EXPECT_NO_THROW(Memory(64, cuda(), nullptr));
  EXPECT_THAT(calls, ElementsAre("allocate", "trim", "allocate", "borrow", "trim", "borrow"));
  EXPECT_EQ(cache.find_or_make(0, [] { return 2; }), 2);
}

TEST_F(DriverAnswers, AnAddressThatItDoesNotKnowPassesOnlyWhereAKernelCouldUseIt) {
  // A readable page, and then addresses that are only reserved, as a capture's are.
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  auto* host =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(host, page, PROT_READ);
  const auto use = [](const char* address, std::int64_t bytes, bool captured) {
    return [=] { Gpu::get(0).check_reachable(address, 0, bytes, "input", captured); };
  };
  for (const bool captured : {false, true})
    EXPECT_THAT(use(host, page, captured), refuses("input", "host pointer"));
  EXPECT_NO_THROW(use(host + page, page, true)());

  attributes[CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS] = 1;
  EXPECT_NO_THROW(use(host, page, false)());
  EXPECT_THAT(use(host, page + 1, false), refuses("outside its allocation"));
  EXPECT_THAT(use(host + page, page, false), refuses("freed memory"));
  munmap(host, 2 * page);
}

TEST_F(DriverAnswers, AClusterIsThePowerOfTwoThatFits) {
  const auto kernel = answering<&Driver::cuModuleGetFunction>(reinterpret_cast<CUfunction>(this));
  for (const auto& [fits, used] : {std::pair{0, 1}, {2, 2}, {7, 4}, {8, 8}, {16, 8}}) {
    const auto size = answering<&Driver::cuOccupancyMaxPotentialClusterSize>(fits);
    EXPECT_EQ(largest_cluster(Gpu::get(0), nullptr), used);
  }
}

TEST_F(DriverAnswers, AnNvrtcThatIsNewerThanTheDriverIsPassedOver) {
  for (const int major : {13, 12}) {
    const auto version = answering<&Driver::cuDriverGetVersion>(major * 1000 + 40);
    const std::string chosen = cuda_backend::describe_compiler();
    EXPECT_FALSE(chosen.starts_with("NVRTC " + std::to_string(major + 1))) << chosen;
  }
}

}  // namespace
}  // namespace tilefft::testing
