#define VKFFT_BACKEND 1
#include <vkFFT.h>

#include <fmt/format.h>

#include "gpu/peers.hpp"
#include "gpu/timing.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench {
namespace {

/// VkFFT keeps pointers to what it is given, so all of that lives here.
class VkfftPlan {
 public:
  /// The job's first axis is its batch. `coalesced_bytes` of 0 is VkFFT's default.
  VkfftPlan(const Job& job, int coalesced_bytes)
      : input_(job.input.data), output_(job.output.data) {
    cuDeviceGet(&device_, 0);
    VkFFTConfiguration config{};
    config.device = &device_;
    config.FFTdim = job.input.shape.size() - 1;
    config.numberBatches = job.input.shape[0];
    config.doublePrecision = real_type_of(job.input.dtype) == DType::float64 ? 1 : 0;
    config.performR2C = job.options.kind == Kind::c2c ? 0 : 1;
    config.makeForwardPlanOnly = 1;
    config.coalescedMemory = coalesced_bytes;
    config.isInputFormatted = 1;
    const Dims& axes = job.options.axes;
    for (std::uint64_t i = 0; i < config.FFTdim; ++i) {
      const auto axis = static_cast<std::int64_t>(config.FFTdim - i);
      config.size[i] = job.input.shape[axis];
      config.omitDimension[i] = std::count(axes.begin(), axes.end(), axis) == 0 ? 1 : 0;
      config.inputBufferStride[i] = job.input.strides[axis - 1];
      config.bufferStride[i] = job.output.strides[axis - 1];
    }
    config.inputBuffer = &input_;
    config.buffer = &output_;
    status_ = initializeVkFFT(&application_, config);
  }
  VkfftPlan(const VkfftPlan&) = delete;
  VkfftPlan& operator=(const VkfftPlan&) = delete;
  ~VkfftPlan() {
    if (status_ == VKFFT_SUCCESS) deleteVkFFT(&application_);
  }

  bool planned() const { return status_ == VKFFT_SUCCESS; }

  std::size_t scratch_bytes() const {
    const VkFFTConfiguration& config = application_.configuration;
    return config.allocateTempBuffer != 0 ? config.tempBufferSize[0] : 0;
  }

  void run() {
    VkFFTLaunchParams parameters{};
    require_success(VkFFTAppend(&application_, -1, &parameters), "VkFFTAppend");
  }

 private:
  void* input_;
  void* output_;
  CUdevice device_ = 0;
  VkFFTApplication application_{};
  VkFFTResult status_;
};

}  // namespace

std::vector<Contender> vkfft_contenders(const Job& job) {
  const bool strided = job.input.strides[job.options.axes[0]] > 1;
  std::vector<Contender> contenders;
  for (const int coalesced : strided ? std::vector{0, 64, 128} : std::vector{0}) {
    const auto plan = std::make_shared<VkfftPlan>(job, coalesced);
    if (!plan->planned()) continue;
    contenders.push_back(
        {"VkFFT", coalesced == 0 ? "defaults" : fmt::format("coalescing {} bytes", coalesced),
         plan->scratch_bytes(), [plan] { plan->run(); }});
  }
  return contenders;
}

std::string vkfft_version() {
  const int version = VkFFTGetVersion();
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace tilefft::bench
