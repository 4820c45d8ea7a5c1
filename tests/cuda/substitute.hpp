// Other answers in the place of the driver's, for GPUs that are not at hand.
#pragma once

#include <functional>
#include <map>
#include <utility>

#include "gpu/cuda/driver.hpp"

namespace tilefft::testing {

/// Replaces one function of the driver for a scope.
template <auto Entry>
class Substitute;

template <class... Arguments, CUresult (*cuda_backend::Driver::*Entry)(Arguments...)>
class Substitute<Entry> {
 public:
  explicit Substitute(std::function<CUresult(Arguments...)> answer) {
    answer_ = std::move(answer);
    real = std::exchange(
        entry(), +[](Arguments... given) { return answer_(given...); });
  }
  Substitute(const Substitute&) = delete;
  Substitute& operator=(const Substitute&) = delete;
  ~Substitute() { entry() = real; }

  static inline CUresult (*real)(Arguments...) = nullptr;

 private:
  static auto& entry() { return const_cast<cuda_backend::Driver&>(cuda_backend::driver()).*Entry; }

  static inline std::function<CUresult(Arguments...)> answer_;
};

#define TILEFFT_SUBSTITUTE(name) Substitute<&cuda_backend::Driver::name>

inline auto with_attributes(const std::map<CUdevice_attribute, int>& values) {
  using Attributes = TILEFFT_SUBSTITUTE(cuDeviceGetAttribute);
  return Attributes([=](int* value, CUdevice_attribute which, CUdevice device) {
    if (!values.contains(which)) return Attributes::real(value, which, device);
    *value = values.at(which);
    return CUDA_SUCCESS;
  });
}

}  // namespace tilefft::testing
