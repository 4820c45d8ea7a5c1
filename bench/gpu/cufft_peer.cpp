#include <fmt/format.h>

#include "gpu/cufft_plan.hpp"
#include "gpu/helper_kernels.hpp"
#include "gpu/peers.hpp"

namespace tilefft::bench {
namespace {

/// Past this many calls a loop is bound by their launches, and cannot be cuFFT's best.
constexpr long long most_calls = 4096;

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
  if (!job.options.reduce.empty()) return cufft_averages(job);
  if (job.options.axes.size() > 1 || !job.options.size.empty()) return cufft_pipelines(job);
  const std::int64_t axis = job.options.axes[0];
  const long long length = job.input.shape[axis];
  const long long inner = job.input.strides[axis];
  const long long outer = job.input.shape[0];
  const auto rows = std::make_shared<CufftPlan>(job.input.dtype, job.output.dtype, Dims{length},
                                                CufftLayout{outer * inner});
  if (inner == 1) return {loop(job, "one call", rows, 1, 0)};

  const auto turned = std::make_shared<Memory>(packed_bytes(job.input), cuda());
  std::vector<Contender> contenders{
      {"cuFFT", "transpose, one call, transpose", turned->bytes() + rows->work_bytes(), [=] {
         transpose(job.input.data, turned->data(), job.input.dtype, outer, length, inner);
         (*rows)(turned->data(), turned->data());
         transpose(turned->data(), job.output.data, job.input.dtype, outer, inner, length);
       }}};
  if (outer <= most_calls) {
    contenders.push_back(
        loop(job, "a loop over the first axis",
             std::make_shared<CufftPlan>(job.input.dtype, job.output.dtype, Dims{length},
                                         CufftLayout{inner, inner, 1}),
             outer, length * inner));
  }
  if (inner <= most_calls) {
    contenders.push_back(
        loop(job, "a loop over the last axis",
             std::make_shared<CufftPlan>(job.input.dtype, job.output.dtype, Dims{length},
                                         CufftLayout{outer, inner, length * inner}),
             inner, 1));
  }
  return contenders;
}

std::string cufft_version() {
  int version = 0;
  cufftGetVersion(&version);
  return fmt::format("{}.{}", version / 1000, version / 100 % 10);
}

}  // namespace tilefft::bench
