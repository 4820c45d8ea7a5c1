#include <cufftXt.h>

#include <fmt/format.h>

#include "gpu/helper_kernels.hpp"
#include "gpu/peers.hpp"
#include "gpu/timing.hpp"

namespace tilefft::bench {
namespace {

/// Past this many calls a loop is bound by their launches, and cannot be cuFFT's best.
constexpr long long most_calls = 4096;

cudaDataType cuda_type(DType type) {
  constexpr cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  return types[static_cast<int>(type)];
}

class CufftPlan {
 public:
  /// One axis. A `distance` of 0 means packed rows.
  CufftPlan(const Job& job, long long length, long long stride, long long distance, long long batch)
      : direction_(job.options.direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE) {
    long long* embed = distance == 0 ? nullptr : &length;
    const DType complex = is_complex(job.input.dtype) ? job.input.dtype : job.output.dtype;
    require_success(cufftCreate(&handle_), "cufftCreate");
    require_success(
        cufftXtMakePlanMany(handle_, 1, &length, embed, stride, distance,
                            cuda_type(job.input.dtype), embed, stride, distance,
                            cuda_type(job.output.dtype), batch, &work_bytes_, cuda_type(complex)),
        "cufftXtMakePlanMany");
  }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() { cufftDestroy(handle_); }

  std::size_t work_bytes() const { return work_bytes_; }
  void operator()(void* input, void* output) const {
    require_success(cufftXtExec(handle_, input, output, direction_), "cufftXtExec");
  }

 private:
  cufftHandle handle_ = 0;
  std::size_t work_bytes_ = 0;
  int direction_;
};

/// `calls` runs of one plan, `step` elements apart.
Contender loop(const Job& job, const char* method, const std::shared_ptr<CufftPlan>& plan,
               long long calls, long long step) {
  const long long step_bytes = step * size_of(job.input.dtype);
  return {"cuFFT", method, plan->work_bytes(),
          [=, input = static_cast<char*>(job.input.data),
           output = static_cast<char*>(job.output.data)] {
            for (long long i = 0; i < calls; ++i)
              (*plan)(input + i * step_bytes, output + i * step_bytes);
          }};
}

}  // namespace

std::vector<Contender> cufft_contenders(const Job& job) {
  const std::int64_t axis = job.options.axes[0];
  const long long length = job.input.shape[axis];
  const long long inner = job.input.strides[axis];
  const long long outer = job.input.shape[0];
  const auto rows = std::make_shared<CufftPlan>(job, length, 1, 0, outer * inner);
  if (inner == 1) return {loop(job, "one call", rows, 1, 0)};

  const auto turned = std::make_shared<Memory>(packed_bytes(job.input), cuda());
  std::vector<Contender> contenders{
      {"cuFFT", "transpose, one call, transpose", turned->bytes() + rows->work_bytes(), [=] {
         transpose(job.input.data, turned->data(), job.input.dtype, outer, length, inner);
         (*rows)(turned->data(), turned->data());
         transpose(turned->data(), job.output.data, job.input.dtype, outer, inner, length);
       }}};
  if (outer <= most_calls) {
    contenders.push_back(loop(job, "a loop over the first axis",
                              std::make_shared<CufftPlan>(job, length, inner, 1, inner), outer,
                              length * inner));
  }
  if (inner <= most_calls) {
    contenders.push_back(
        loop(job, "a loop over the last axis",
             std::make_shared<CufftPlan>(job, length, inner, length * inner, outer), inner, 1));
  }
  return contenders;
}

std::string cufft_version() {
  int version = 0;
  cufftGetVersion(&version);
  return fmt::format("{}.{}", version / 1000, version / 100 % 10);
}

}  // namespace tilefft::bench
