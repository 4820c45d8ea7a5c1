// A real GPU that is cut down, or whose driver is made to answer as another's would.
#include "cuda/streams.hpp"
#include "cuda/substitute.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

#define TILEFFT_CALL_DRIVER(name, ...)                                                            \
  EXPECT_EQ(reinterpret_cast<decltype(&name)>(dlsym(library_, TILEFFT_QUOTE(name)))(__VA_ARGS__), \
            CUDA_SUCCESS)

/// A stream of a green context.
class Partition {
 public:
  explicit Partition(unsigned multiprocessors) {
    CUdevResource whole{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    TILEFFT_CALL_DRIVER(cuDeviceGetDevResource, 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
    TILEFFT_CALL_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &whole, nullptr,
                        ignore_clusters, multiprocessors);
    TILEFFT_CALL_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
    TILEFFT_CALL_DRIVER(cuGreenCtxCreate, &green_, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    TILEFFT_CALL_DRIVER(cuCtxFromGreenCtx, &context, green_);
    TILEFFT_CALL_DRIVER(cuCtxPushCurrent, context);
    TILEFFT_CALL_DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    TILEFFT_CALL_DRIVER(cuCtxPopCurrent, &context);
  }
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;
  ~Partition() {
    TILEFFT_CALL_DRIVER(cuStreamDestroy, stream);
    TILEFFT_CALL_DRIVER(cuGreenCtxDestroy, green_);
    dlclose(library_);
  }

  CUcontext context = nullptr;
  CUstream stream = nullptr;

 private:
  /// CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, which the oldest headers lack.
  static constexpr unsigned ignore_clusters = 1;

  void* library_ = dlopen("libcuda.so.1", RTLD_NOW);
  CUgreenCtx green_ = nullptr;
};

/// On a whole GPU each takes clusters: planes, and the two factors of a line, in place and not.
std::vector<Job> cluster_jobs() {
  std::vector jobs{packed_job(DType::complex64, {3, 256, 256}, {.axes = {1, 2}}),
                   packed_job(DType::complex64, {3, 1 << 16}, {.axes = {1}})};
  jobs.emplace_back(jobs.back()).in_place = true;
  return jobs;
}

void expect_the_cpus_values(const Job& job, const Transform& transform) {
  SCOPED_TRACE(to_string(job));
  const Values input = random_values(job.input, 1);
  expect_values(run_job(job, cuda(), input, transform), run_job(job, cpu(), input), 2e-6);
}

class OnClusters : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    if (!IsSkipped() && system_info().gpus[0].architecture < 90) GTEST_SKIP() << "no clusters";
  }
};

TEST_F(OnClusters, APlanForTheWholeGpuRunsInAGreenContext) {
  for (const unsigned multiprocessors : {4, 16}) {
    const Partition part(multiprocessors);
    for (const Job& job : cluster_jobs()) {
      // The plan is made out of place, even for the run that is not.
      const Plan plan(View(nullptr, job.input.dtype, job.input.shape, {}, cuda()),
                      View(nullptr, job.input.dtype, job.input.shape, {}, cuda()), job.options);
      EXPECT_THAT(plan.explain(), ::testing::HasSubstr("clusters"));
      expect_the_cpus_values(job, [&](const View& in, const View& out, const Options&) {
        cudaDeviceSynchronize();
        if (job.in_place) {
          plan(in, out, part.stream);
        } else {
          replay(part.stream, [&] { plan(in, out, part.stream); });
        }
        EXPECT_EQ(cudaStreamSynchronize(part.stream), cudaSuccess);
      });
    }
  }
}

TEST_F(OnClusters, APlanMadeAndRunWithAGreenContextCurrentIsRight) {
  const Partition part(4);
  expect_the_cpus_values(cluster_jobs()[0],
                         [&](const View& in, const View& out, const Options& options) {
                           cudaDeviceSynchronize();
                           CUcontext context = part.context;
                           cuda_backend::driver().cuCtxPushCurrent(context);
                           EXPECT_NO_THROW(run_plan(in, out, options));
                           EXPECT_NO_THROW(Plan(in, out, options)(in, out, part.stream));
                           cudaStreamSynchronize(part.stream);
                           cuda_backend::driver().cuCtxPopCurrent(&context);
                         });
}

TEST_F(OnClusters, APlanOnAnInstanceOfAGpuKeepsToItsClusters) {
  for (const int most : {1, 4}) {
    const TILEFFT_SUBSTITUTE(cuOccupancyMaxPotentialClusterSize)
        size([=](int* answer, auto...) { return *answer = most, CUDA_SUCCESS; });
    using Launches = TILEFFT_SUBSTITUTE(cuLaunchKernelEx);
    const Launches launches([=](const CUlaunchConfig* config, auto... rest) {
      EXPECT_LE(config->attrs[0].value.clusterDim.x, most);
      return Launches::real(config, rest...);
    });
    for (const Job& job : cluster_jobs()) expect_the_cpus_values(job, {});
  }
}

TEST_F(OnGpu, AGpuWithoutPoolsRunsJobsThatNeedScratch) {
  const auto open_anew = [] {
    cudaSetDevice(0);  // The runtime resets only a GPU that it has used.
    cudaDeviceReset();
  };
  const Job job = packed_job(DType::complex64, {12, 9, 3}, {.axes = {0, 1}, .kind = Kind::c2r});
  open_anew();
  {
    const auto none = with_attributes({{CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 0}});
    const TILEFFT_SUBSTITUTE(cuMemAllocFromPoolAsync)
        refused([](auto...) { return CUDA_ERROR_NOT_SUPPORTED; });
    expect_correct(job, cuda());
    expect_correct(job, cuda(), [](const View& in, const View& out, const Options& options) {
      const OwnStream stream;
      EXPECT_NE(Memory(64, cuda(), stream).data(), nullptr);
      replay(stream, [&] { irfft(in, out, options, stream); });
    });
  }
  open_anew();
}

TEST_F(OnGpu, AFailedAllocationTakesBackWhatThePoolKept) {
  using Frees = TILEFFT_SUBSTITUTE(cuMemPoolTrimTo);
  cuuint64_t kept = 1;
  const Frees frees([&](CUmemoryPool pool, std::size_t bytes) {
    const CUresult result = Frees::real(pool, bytes);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &kept);
    return result;
  });
  EXPECT_NO_THROW(Memory(256 << 20, cuda(), nullptr));
  synchronize(cuda());
  EXPECT_THROW(Memory(std::size_t{1} << 50, cuda()), OutOfMemory);
  EXPECT_EQ(kept, 0);
}

TEST_F(OnGpu, HostMemoryIsTransformedWhereTheGpuCanReadIt) {
  int can_read = 0;
  cudaDeviceGetAttribute(&can_read, cudaDevAttrPageableMemoryAccess, 0);
  if (can_read == 0) GTEST_SKIP() << "this GPU cannot read pageable memory";
  std::vector<std::complex<float>> host(64, 1);
  const View line(host.data(), {64}, cuda());
  ifft(line, line);
  synchronize(cuda());
  Values impulse(64);
  impulse[0] = 1;
  expect_values({host.begin(), host.end()}, impulse);
}

}  // namespace
}  // namespace tilefft::testing
