// The rest of cuFFT's exports. Left out, they would hand our handles to the real library.
// None reads its arguments.
#include "compat/cufft/status.hpp"

namespace tilefft::compat::cufft {
namespace {

constexpr const char* several_gpus =
    "plans over several GPUs are not supported. Use one GPU, or tilefft's distributed transforms.";
constexpr const char* callbacks =
    "callbacks arrive as compiled code, which cannot go into tilefft's kernels. Use tilefft's own "
    "load and store steps, or run this program on cuFFT.";
constexpr const char* device_code =
    "this asks for cuFFT's own device code, for cuFFTDx. Use tilefft's tile layer, or run this "
    "program on cuFFT.";
constexpr const char* undocumented =
    "cuFFT does not document this function, so it is not supported. Use cufftXtMakePlanMany.";

}  // namespace

#define TILEFFT_UNSUPPORTED(name, reason)                     \
  extern "C" TILEFFT_API Status name() {                      \
    return guarded(#name, [] { throw Unsupported(reason); }); \
  }

TILEFFT_UNSUPPORTED(cufftXtSetGPUs, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtMalloc, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtMemcpy, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtFree, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtQueryPlan, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtExecDescriptor, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtExecDescriptorC2C, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtExecDescriptorR2C, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtExecDescriptorC2R, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtExecDescriptorZ2Z, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtExecDescriptorD2Z, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtExecDescriptorZ2D, several_gpus)
TILEFFT_UNSUPPORTED(cufftXtSetCallback, callbacks)
TILEFFT_UNSUPPORTED(cufftXtClearCallback, callbacks)
TILEFFT_UNSUPPORTED(cufftXtSetCallbackSharedSize, callbacks)
TILEFFT_UNSUPPORTED(cufftXtSetJITCallback, callbacks)
TILEFFT_UNSUPPORTED(__cufftXtSetJITCallback_12_7, callbacks)
TILEFFT_UNSUPPORTED(cufftDescriptionCreate, device_code)
TILEFFT_UNSUPPORTED(cufftDescriptionDestroy, device_code)
TILEFFT_UNSUPPORTED(cufftDescriptionGetTraitInt64, device_code)
TILEFFT_UNSUPPORTED(cufftDescriptionSetTraitInt64, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceCreate, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceDestroy, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetDatabaseStr, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetDatabaseStrSize, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetDeviceFunctionTraitInt64, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetDeviceFunctions, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetLTOIRSizes, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetLTOIRs, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetNumDeviceFunctions, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetNumLTOIRs, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetSemanticVersion, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceGetVersion, device_code)
TILEFFT_UNSUPPORTED(cufftDeviceIsSupported, device_code)
TILEFFT_UNSUPPORTED(cufftXtMakePlanGuru64, undocumented)
TILEFFT_UNSUPPORTED(cufftDebug, undocumented)

}  // namespace tilefft::compat::cufft
