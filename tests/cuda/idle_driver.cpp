// A libcuda whose every function succeeds and does nothing. Tests substitute the answers they need.
#include "gpu/cuda/driver.hpp"

#define TILEFFT_DEFINE_IDLE(name)                  \
  CUresult idle_##name() asm(TILEFFT_QUOTE(name)); \
  CUresult idle_##name() { return CUDA_SUCCESS; }

#pragma GCC visibility push(default)
TILEFFT_DRIVER_FUNCTIONS(TILEFFT_DEFINE_IDLE)
#pragma GCC visibility pop
