#include "cpu/elements/elements.hpp"

namespace tilefft::cpu_backend {

template <class Real>
const ElementKernels<Real>& element_kernels() {
#ifdef __x86_64__
  const std::ptrdiff_t bytes = available_kernels<Real>()[0]->vector_bytes();
  if (bytes > 16) return bytes == 64 ? avx512_elements<Real>() : avx2_elements<Real>();
#endif
  return baseline_elements<Real>();
}

template const ElementKernels<float>& element_kernels();
template const ElementKernels<double>& element_kernels();

}  // namespace tilefft::cpu_backend
