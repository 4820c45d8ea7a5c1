// cuFFT's stand-in, on the GPU and in a build that runs on host memory.
#pragma once

#include <cuda_runtime_api.h>
#include <cufftXt.h>

#include "compat/library.hpp"
#include "support/check.hpp"
#include "tilefft/cufft_extensions.h"

namespace tilefft::testing {

class Cufft : public EveryBackEnd {
 protected:
  static const Library& ours() {
    static const Library on_cpu(OUR_CUFFT_ON_CPU);
    static const Library on_gpu(OUR_CUFFT);
    return device() == cpu() ? on_cpu : on_gpu;
  }
};

class RealCufft : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    cudaSetDevice(0);  // cuFFT's first run fails if its plan found no context current.
  }
};

}  // namespace tilefft::testing

#define CUFFT(name) IN(ours(), cufft##name)
