// A user's own kernel around a block FFT: with tilefft's tile layer, and with cuFFTDx.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tilefft::bench {

struct BlockKernel {
  std::string library;
  std::string method;
  bool is_double;
  int length;
  /// It multiplies each spectrum by the filter, and transforms that back.
  bool convolves;
  /// On packed complex lines, whose count is a multiple of `block_line_multiple`.
  std::function<void(const void* input, void* output, const void* filter, long long lines)> run;
};

inline constexpr int block_line_multiple = 16;

/// It makes no call to CUDA: a kernel uploads its tables when it first runs.
std::vector<BlockKernel> block_kernels();

std::string cufftdx_version();

}  // namespace tilefft::bench
