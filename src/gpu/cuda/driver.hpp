// The CUDA driver, loaded on first use so that one binary runs with or without a GPU.
#pragma once

#include <cuda.h>

#include <string_view>

#include "gpu/cuda/symbols.hpp"

#define TILEFFT_DRIVER_FUNCTIONS(X)     \
  X(cuCtxGetCurrent)                    \
  X(cuCtxGetDevice)                     \
  X(cuCtxGetId)                         \
  X(cuCtxPopCurrent)                    \
  X(cuCtxPushCurrent)                   \
  X(cuCtxSynchronize)                   \
  X(cuDeviceGet)                        \
  X(cuDeviceGetAttribute)               \
  X(cuDeviceGetCount)                   \
  X(cuDeviceGetName)                    \
  X(cuDevicePrimaryCtxRetain)           \
  X(cuDeviceTotalMem)                   \
  X(cuDriverGetVersion)                 \
  X(cuEventCreate)                      \
  X(cuEventDestroy)                     \
  X(cuEventRecord)                      \
  X(cuFuncSetAttribute)                 \
  X(cuGetErrorString)                   \
  X(cuInit)                             \
  X(cuIpcCloseMemHandle)                \
  X(cuIpcGetEventHandle)                \
  X(cuIpcGetMemHandle)                  \
  X(cuIpcOpenEventHandle)               \
  X(cuIpcOpenMemHandle)                 \
  X(cuLaunchKernel)                     \
  X(cuLaunchKernelEx)                   \
  X(cuMemAlloc)                         \
  X(cuMemAllocFromPoolAsync)            \
  X(cuMemFree)                          \
  X(cuMemFreeAsync)                     \
  X(cuMemFreeHost)                      \
  X(cuMemHostAlloc)                     \
  X(cuMemPoolCreate)                    \
  X(cuMemPoolSetAttribute)              \
  X(cuMemPoolTrimTo)                    \
  X(cuMemcpy3DAsync)                    \
  X(cuMemcpyAsync)                      \
  X(cuMemsetD32Async)                   \
  X(cuModuleGetFunction)                \
  X(cuModuleLoadData)                   \
  X(cuModuleUnload)                     \
  X(cuOccupancyMaxPotentialClusterSize) \
  X(cuPointerGetAttributes)             \
  X(cuStreamCreate)                     \
  X(cuStreamGetCtx)                     \
  X(cuStreamIsCapturing)                \
  X(cuStreamQuery)                      \
  X(cuStreamSynchronize)                \
  X(cuStreamWaitEvent)                  \
  X(cuThreadExchangeStreamCaptureMode)

namespace tilefft::cuda_backend {

struct Driver {
  TILEFFT_DRIVER_FUNCTIONS(TILEFFT_DECLARE_SYMBOL)
};

/// Why there is no working driver. Empty if there is one.
const std::string& driver_failure();

/// Throws if there is no working driver.
const Driver& driver();

/// Whether something in this process has already initialised CUDA.
bool driver_is_running();

/// Throws unless `result` is success. `action` completes "CUDA failed to ...".
void check(CUresult result, std::string_view action);

}  // namespace tilefft::cuda_backend
