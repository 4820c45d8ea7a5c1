#include "gpu/cufft_plan.hpp"

#include <nvrtc.h>

#include <fmt/format.h>

#include "gpu/timing.hpp"

namespace tilefft::bench {
namespace {

cudaDataType cuda_type(DType type) {
  constexpr cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  return types[static_cast<int>(type)];
}

std::vector<char> to_lto_ir(const std::string& source) {
  static const std::string target =
      fmt::format("-arch=compute_{}", system_info().gpus[0].architecture);
  const char* options[] = {target.c_str(), "-dlto", "-rdc=true"};
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source.c_str(), "callback.cu", 0, nullptr, nullptr);
  require_success(nvrtcCompileProgram(program, std::size(options), options), source);
  std::size_t bytes = 0;
  nvrtcGetLTOIRSize(program, &bytes);
  std::vector<char> ir(bytes);
  nvrtcGetLTOIR(program, ir.data());
  nvrtcDestroyProgram(&program);
  return ir;
}

}  // namespace

CufftPlan::CufftPlan(DType input, DType output, const Dims& lengths, CufftLayout layout,
                     std::vector<CufftCallback> callbacks)
    : callbacks_(std::move(callbacks)) {
  require_success(cufftCreate(&handle_), "cufftCreate");
  for (CufftCallback& callback : callbacks_) {
    const std::vector<char>& ir = compiled_.emplace_back(to_lto_ir(callback.source));
    require_success(
        cufftXtSetJITCallback(handle_, callback.type < CUFFT_CB_ST_COMPLEX ? "load" : "store",
                              ir.data(), ir.size(), callback.type, &callback.user),
        "cufftXtSetJITCallback");
  }
  std::vector<long long> n(lengths.begin(), lengths.end());
  long long* embed = layout.distance == 0 ? nullptr : n.data();
  require_success(cufftXtMakePlanMany(handle_, lengths.size(), n.data(), embed, layout.stride,
                                      layout.distance, cuda_type(input), embed, layout.stride,
                                      layout.distance, cuda_type(output), layout.batch,
                                      &work_bytes_, cuda_type(is_complex(input) ? input : output)),
                  "cufftXtMakePlanMany");
}

void CufftPlan::operator()(void* input, void* output, Direction direction) const {
  require_success(cufftXtExec(handle_, input, output,
                              direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE),
                  "cufftXtExec");
}

}  // namespace tilefft::bench
