// Compiled for AVX2, FMA and F16C.
#include "cpu/elements/table.hpp"

namespace tilefft::cpu_backend {
namespace {

struct Target {
  static constexpr int bytes = 32;
};

}  // namespace

template <class Real>
const ElementKernels<Real>& avx2_elements() {
  return element_table_of<Target, Real>;
}

template const ElementKernels<float>& avx2_elements();
template const ElementKernels<double>& avx2_elements();

}  // namespace tilefft::cpu_backend
