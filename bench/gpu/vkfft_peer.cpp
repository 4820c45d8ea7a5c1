#define VKFFT_BACKEND 1
#include <vkFFT.h>

#include <fmt/format.h>

#include "gpu/helper_kernels.hpp"
#include "gpu/peers.hpp"
#include "gpu/timing.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench {
namespace {

/// VkFFT keeps pointers to what it is given, so all of that lives here.
class VkfftPlan {
 public:
  /// The job's first axis is its batch. `coalesced_bytes` of 0 is VkFFT's default. With
  /// `filled`, the job is in place and only that box of the signal is read or written.
  VkfftPlan(const Job& job, int coalesced_bytes, const Dims& filled = {})
      : input_(job.input.data),
        output_(job.output.data),
        inverse_(job.options.direction == Direction::inverse) {
    const View& signal = inverse_ ? job.output : job.input;
    const View& spectrum = inverse_ ? job.input : job.output;
    cuDeviceGet(&device_, 0);
    VkFFTConfiguration config{};
    config.device = &device_;
    config.FFTdim = job.input.shape.size() - 1;
    config.numberBatches = job.input.shape[0];
    config.doublePrecision = real_type_of(job.input.dtype) == DType::float64 ? 1 : 0;
    config.performR2C = job.options.kind == Kind::c2c ? 0 : 1;
    (inverse_ ? config.makeInversePlanOnly : config.makeForwardPlanOnly) = 1;
    config.coalescedMemory = coalesced_bytes;
    config.isInputFormatted = filled.empty() ? 1 : 0;
    const Dims& axes = job.options.axes;
    for (std::uint64_t i = 0; i < config.FFTdim; ++i) {
      const auto axis = static_cast<std::int64_t>(config.FFTdim - i);
      config.size[i] = signal.shape[axis];
      config.omitDimension[i] = std::count(axes.begin(), axes.end(), axis) == 0 ? 1 : 0;
      config.bufferStride[i] = spectrum.strides[axis - 1];
      if (filled.empty()) {
        config.inputBufferStride[i] = signal.strides[axis - 1];
      } else {
        config.performZeropadding[i] = 1;
        config.fft_zeropad_left[i] = filled[axis];
        config.fft_zeropad_right[i] = signal.shape[axis];
      }
    }
    config.inputBuffer = &input_;
    config.buffer = &output_;
    status_ = initializeVkFFT(&application_, config);
    if (status_ == VKFFT_ERROR_FAILED_TO_ALLOCATE) throw OutOfMemory("VkFFT ran out of memory");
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
    require_success(VkFFTAppend(&application_, inverse_ ? 1 : -1, &parameters), "VkFFTAppend");
  }

 private:
  void* input_;
  void* output_;
  bool inverse_;
  CUdevice device_ = 0;
  VkFFTApplication application_{};
  VkFFTResult status_;
};

/// VkFFT pads and crops in place, in a buffer of the full size. Getting the data into that buffer
/// and out again is not timed.
Contender in_full_buffer(const Job& job, int coalesced) {
  const bool inverse = job.options.direction == Direction::inverse;
  const View& small = inverse ? job.output : job.input;
  const View& large = inverse ? job.input : job.output;
  const auto buffer = std::make_shared<Memory>(packed_bytes(large), cuda());
  const View spectrum(buffer->data(), large.dtype, large.shape, {}, cuda());
  Dims rows = large.shape;
  rows[rows.size() - 1] *= is_complex(small.dtype) ? 1 : 2;
  const View padded_rows(buffer->data(), small.dtype, rows, {}, cuda());
  View signal = padded_rows;
  signal.shape[rows.size() - 1] = job.options.size.back();

  Job whole = job;
  whole.input = inverse ? spectrum : signal;
  whole.output = inverse ? signal : spectrum;
  const auto plan = std::make_shared<VkfftPlan>(whole, coalesced, small.shape);
  if (!plan->planned()) return {};
  View result = whole.output;
  result.shape = job.output.shape;
  return {"VkFFT",
          "in a full-size buffer",
          buffer->bytes() + plan->scratch_bytes(),
          [plan, buffer] { plan->run(); },
          result,
          [=] { resize(job.input, inverse ? spectrum : padded_rows); }};
}

Contender out_of_place(const Job& job, int coalesced) {
  const auto plan = std::make_shared<VkfftPlan>(job, coalesced);
  if (!plan->planned()) return {};
  return {"VkFFT", "out of place", plan->scratch_bytes(), [plan] { plan->run(); }};
}

}  // namespace

std::vector<Contender> vkfft_contenders(const Job& job) {
  // Its convolution cannot write past the part of the buffer that the input fills.
  if (job.options.filter || !job.options.reduce.empty()) return {};
  const bool strided = job.input.strides[job.options.axes[0]] > 1;
  std::vector widths{0};
  if (strided) widths.push_back(128);
  if (strided && job.options.axes.size() == 1) widths.push_back(64);
  std::vector<Contender> contenders;
  for (const int coalesced : widths) {
    Contender contender =
        (job.options.size.empty() ? out_of_place : in_full_buffer)(job, coalesced);
    if (coalesced > 0) contender.method += fmt::format(", coalescing {} bytes", coalesced);
    if (contender.run) contenders.push_back(contender);
  }
  return contenders;
}

std::string vkfft_version() {
  const int version = VkFFTGetVersion();
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace tilefft::bench
