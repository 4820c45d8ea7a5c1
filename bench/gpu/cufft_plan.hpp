// A cuFFT plan, with callbacks that are linked into its kernels.
#pragma once

#include <cufftXt.h>

#include <string>
#include <vector>

#include "tilefft/tilefft.hpp"

namespace tilefft::bench {

struct CufftLayout {
  long long batch = 1;
  long long stride = 1;
  /// 0 for packed arrays.
  long long distance = 0;
};

struct CufftCallback {
  cufftXtCallbackType type;
  /// Defines a function named `load` or `store`.
  std::string source;
  void* user;
};

class CufftPlan {
 public:
  CufftPlan(DType input, DType output, const Dims& lengths, CufftLayout layout,
            std::vector<CufftCallback> callbacks = {});
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() { cufftDestroy(handle_); }

  std::size_t work_bytes() const { return work_bytes_; }
  void operator()(void* input, void* output, Direction direction = Direction::forward) const;

 private:
  cufftHandle handle_ = 0;
  std::size_t work_bytes_ = 0;
  /// cuFFT keeps pointers into both.
  std::vector<CufftCallback> callbacks_;
  std::vector<std::vector<char>> compiled_;
};

}  // namespace tilefft::bench
