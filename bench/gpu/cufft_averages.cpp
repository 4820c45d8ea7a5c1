// Averaged power spectra as a cuFFT user writes them. The job's input is the view of its segments.
#include <fmt/format.h>

#include "gpu/cufft_plan.hpp"
#include "gpu/peers.hpp"
#include "gpu/segment_kernels.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench {
namespace {

/// The plan sees packed segments, so the callback knows each sample's place in the window.
CufftCallback framing(const Job& job, const void* means) {
  return {CUFFT_CB_LD_REAL,
          fmt::format(
              R"(__device__ float load(void* signal, unsigned long long at, void* window, void*) {{
            const unsigned segment = unsigned(at) / {0}, place = unsigned(at) % {0};
            return (((float*)signal)[segment * {1} + place]{2}) * ((float*)window)[place];
          }})",
              job.input.shape[1], job.input.strides[0],
              means == nullptr ? "" : fmt::format(" - ((float*){})[segment]", means)),
          job.options.load.back().array.data};
}

}  // namespace

std::vector<Contender> cufft_averages(const Job& job) {
  const View& segments = job.input;
  const DType complex = complex_type_of(segments.dtype);
  const Dims shape{segments.shape[0], job.output.shape[1]};
  const auto spectra = std::make_shared<Memory>(shape[0] * shape[1] * size_of(complex), cuda());
  const auto between =
      std::make_shared<Memory>(shape[0] * segments.shape[1] * size_of(segments.dtype), cuda());
  const bool detrends = job.options.load.size() > 1;
  const auto means = std::make_shared<Memory>(detrends ? shape[0] * sizeof(float) : 0, cuda());
  const auto pipeline = [&](const char* method, const std::vector<CufftCallback>& callbacks) {
    const auto plan = std::make_shared<CufftPlan>(segments.dtype, complex, Dims{segments.shape[1]},
                                                  CufftLayout{shape[0]}, callbacks);
    const bool loads = !callbacks.empty();
    const bool stores = callbacks.size() > 1;
    const std::size_t extra = stores ? spectra->bytes() / 2 : (loads ? 0 : between->bytes());
    return Contender{"cuFFT", method, spectra->bytes() + extra + plan->work_bytes(), [=] {
                       if (detrends) segment_means(segments, means->data());
                       if (!loads)
                         frame(segments, means->data(), job.options.load.back().array.data,
                               between->data());
                       (*plan)(loads ? segments.data : between->data(), spectra->data());
                       mean_power(stores ? View(between->data(), DType::float32, shape)
                                         : View(spectra->data(), complex, shape),
                                  job.output);
                     }};
  };
  if (segments.dtype != DType::float32) return {pipeline("helper kernels", {})};
  const CufftCallback power{
      CUFFT_CB_ST_COMPLEX,
      R"(__device__ void store(void*, unsigned long long at, float2 bin, void* powers, void*) {
                              ((float*)powers)[at] = bin.x * bin.x + bin.y * bin.y;
                            })",
      between->data()};
  const CufftCallback load = framing(job, means->data());
  return {pipeline("helper kernels", {}), pipeline("a load callback", {load}),
          pipeline("load and store callbacks", {load, power})};
}

}  // namespace tilefft::bench
