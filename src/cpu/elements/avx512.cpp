// Compiled for AVX-512.
#include "cpu/elements/table.hpp"

namespace tilefft::cpu_backend {
namespace {

struct Target {
  static constexpr int bytes = 64;
};

}  // namespace

template <class Real>
const ElementKernels<Real>& avx512_elements() {
  return element_table_of<Target, Real>;
}

template const ElementKernels<float>& avx512_elements();
template const ElementKernels<double>& avx512_elements();

}  // namespace tilefft::cpu_backend
