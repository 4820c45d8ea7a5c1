// What only a real GPU can show: streams, graphs, pointers and large arrays.
#include <cuda_runtime_api.h>

#include <atomic>
#include <thread>

#include "cuda/streams.hpp"
#include "cuda/substitute.hpp"
#include "gpu/cuda/gpu.hpp"
#include "problem/layout.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

/// It needs scratch, so it uses the pool too.
Job real_inverse(std::int64_t rows) {
  return packed_job(DType::complex64, {rows, 9, 3}, {.axes = {0, 1}, .kind = Kind::c2r});
}

TEST_F(OnGpu, ARunOnlyQueuesWorkOnTheCallersStream) {
  expect_correct(
      real_inverse(12), cuda(), [](const View& in, const View& out, const Options& options) {
        const Plan plan(in, out, options);
        ASSERT_GT(plan.scratch_bytes(), 0);
        const OwnStream stream;
        std::atomic<bool> released = false;
        const auto hold = [](void* flag) { static_cast<std::atomic<bool>*>(flag)->wait(false); };
        cudaLaunchHostFunc(stream, hold, &released);
        plan(in, out, stream);
        EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
        released = true;
        released.notify_all();
        EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
      });
}

TEST_F(OnGpu, AfterAResetOldPlansRefuseToRunAndNewOnesWork) {
  // One kernel takes its length at run time, and the other is compiled.
  const Job compiled = packed_job(DType::complex64, {4, 1024}, {.axes = {1}});
  const auto run_jobs = [&] {
    expect_correct(real_inverse(12), cuda());
    expect_correct(compiled, cuda(),
                   [](const View& in, const View& out, const Options& all) { fft(in, out, all); });
  };
  run_jobs();
  Memory old_memory(64, cuda());
  const View line(old_memory.data(), DType::complex64, {8}, {}, cuda());
  std::optional<Plan> old_plan(std::in_place, line, line);

  cudaSetDevice(0);  // The runtime resets only a GPU that it has used.
  ASSERT_EQ(cudaDeviceReset(), cudaSuccess);

  const auto run_old_plan = [&] { (*old_plan)(line, line); };
  EXPECT_THAT(run_old_plan, refuses<DeviceError>("has been reset"));
  // These take the addresses from before the reset, which the old owners must not free.
  std::vector<Memory> new_memory(256);
  for (Memory& memory : new_memory) memory = Memory(64, cuda());
  EXPECT_THAT(run_old_plan, refuses<DeviceError>("has been reset"));
  old_plan.reset();
  old_memory = {};
  run_jobs();
  for (const Memory& memory : new_memory) {
    cudaPointerAttributes found{};
    cudaPointerGetAttributes(&found, memory.data());
    EXPECT_EQ(found.type, cudaMemoryTypeDevice);
  }
}

TEST_F(OnGpu, AGraphCapturesAFirstCallAndOutlivesItsPlan) {
  expect_correct(real_inverse(22), cuda(),
                 [](const View& in, const View& out, const Options& options) {
                   const OwnStream stream;
                   replay(stream, [&] { Plan(in, out, options)(in, out, stream); });
                 });
}

TEST_F(OnGpu, AGraphTakesArraysThatItsCaptureAllocated) {
  const Dims shape{22, 9, 3};
  const View factors(nullptr, DType::complex64, shape);
  for (const Job& job :
       {real_inverse(22),
        packed_job(DType::complex64, shape, {.axes = {0}, .load = {steps::multiply(factors)}}),
        packed_job(DType::complex64, shape, {.axes = {0}, .filter = factors})}) {
    expect_correct(job, cuda(), [](const View& in, const View& out, const Options& given) {
      const OwnStream stream;
      replay(stream, [&] {
        // Each lies within its allocation, as a framework's views do.
        std::vector<void*> allocations;
        const auto allocate = [&](std::size_t bytes) {
          cudaMallocAsync(&allocations.emplace_back(), 256 + bytes, stream);
          return static_cast<char*>(allocations.back()) + 256;
        };
        const auto copy = [&](void* to, const View& from) {
          cudaMemcpyAsync(to, from.data, checked_layout(from, "copy").end, cudaMemcpyDefault,
                          stream);
        };
        const auto moved = [&](const View& view) {
          View own = view;
          own.data = allocate(checked_layout(view, "copy").end);
          copy(own.data, view);
          return own;
        };
        Options options = given;
        for (Step& step : options.load) step.array = moved(step.array);
        if (options.filter) options.filter = moved(*options.filter);
        const View input = moved(in);
        const View output = moved(out);
        const Plan plan(input, output, options);
        plan(input, output, stream, {allocate(plan.scratch_bytes()), plan.scratch_bytes()});
        copy(out.data, output);
        for (void* allocation : allocations) cudaFreeAsync(allocation, stream);
      });
    });
  }
}

TEST_F(OnGpu, ThreadsWithTheirOwnStreamsGetTheBitsOfSerialCalls) {
  const Job job = real_inverse(12);
  const auto work = [&](int seed) {
    const Values input = random_values(job.input, seed);
    const Values serial = run_job(job, cuda(), input);
    EXPECT_EQ(serial, run_job(job, cuda(), input,
                              [](const View& in, const View& out, const Options& options) {
                                const OwnStream stream;
                                for (int call = 0; call < 100; ++call)
                                  irfft(in, out, options, stream);
                                cudaStreamSynchronize(stream);
                              }));
  };
  const std::jthread first(work, 1);
  const std::jthread second(work, 2);
}

TEST_F(OnGpu, APointerOnTheWrongSideIsRefusedAndTheGpuKeepsWorking) {
  const auto apart = with_attributes({{CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0}});
  std::vector<std::complex<float>> host(64);
  const Memory memory(64 * sizeof(host[0]), cuda());
  const View on_gpu(memory.data(), DType::complex64, {64}, {}, cuda());
  const View host_as_gpu(host.data(), {64}, cuda());
  const View gpu_as_host(memory.data(), DType::complex64, {64});
  fft(on_gpu, on_gpu);
  EXPECT_THAT([&] { fft(host_as_gpu, on_gpu); }, refuses("input", "host pointer", "cuda:0"));
  EXPECT_THAT([&] { fft(on_gpu, host_as_gpu); }, refuses("output", "host pointer"));
  const OwnStream stream;
  replay(stream, [&] {
    EXPECT_THAT([&] { fft(host_as_gpu, on_gpu, {}, stream); }, refuses("host pointer"));
  });
  EXPECT_THAT([&] { fft(gpu_as_host, gpu_as_host); }, refuses("input", "GPU memory", "cuda("));
  const View too_long(memory.data(), DType::complex64, {std::int64_t{1} << 28, 64}, {}, cuda());
  EXPECT_THAT([&] { fft(too_long, too_long, {.axes = {1}}); }, refuses("outside its allocation"));
  EXPECT_THAT([] { Memory(8, cuda(99)); }, refuses<DeviceError>("cuda:99"));
  EXPECT_THAT([] { Memory(std::size_t{1} << 50, cuda()); },
              refuses<OutOfMemory>("1125899906842624"));
  expect_correct(packed_job(DType::complex64, {64}, {.axes = {0}}), cuda());
}

TEST_F(OnGpu, TheTableOfLimitsMatchesTheDevice) {
  const Hardware& hardware = cuda_backend::Gpu::get(0).hardware();
  Hardware known = hardware_of(hardware.architecture);
  known.size = hardware.size;
  EXPECT_TRUE(known == hardware);
  EXPECT_GT(hardware.size.l2_bytes, 0);
}

TEST_F(OnGpu, AnArrayPastTwoToTheThirtyOneElementsIsTransformedToItsLastRow) {
  constexpr std::int64_t rows = (1 << 21) + 1;
  constexpr std::size_t row_bytes = 1024 * sizeof(std::complex<float>);
  if (system_info().gpus[0].memory_bytes < 2 * rows * row_bytes) GTEST_SKIP() << "a small GPU";
  const Memory memory(rows * row_bytes, cuda());
  auto* bytes = static_cast<char*>(memory.data());
  std::vector<std::complex<float>> row(1024, 1);
  cudaMemcpy(bytes, row.data(), row_bytes, cudaMemcpyDefault);
  for (std::size_t done = row_bytes; done < memory.bytes(); done *= 2) {
    cudaMemcpy(bytes + done, bytes, std::min(done, memory.bytes() - done), cudaMemcpyDefault);
  }
  const View array(memory.data(), DType::complex64, {rows, 1024}, {}, cuda());
  ifft(array, array, {.axes = {1}});

  Values impulse(1024);
  impulse[0] = 1;
  for (const std::int64_t index : {std::int64_t{0}, rows / 2, rows - 1}) {
    cudaMemcpy(row.data(), bytes + index * row_bytes, row_bytes, cudaMemcpyDefault);
    expect_values({row.begin(), row.end()}, impulse);
  }
}

}  // namespace
}  // namespace tilefft::testing
