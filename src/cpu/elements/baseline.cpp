// The vectors that every processor of the architecture has.
#include "cpu/elements/table.hpp"

namespace tilefft::cpu_backend {
namespace {

struct Target {
  static constexpr int bytes = 16;
};

}  // namespace

template <class Real>
const ElementKernels<Real>& baseline_elements() {
  return element_table_of<Target, Real>;
}

template const ElementKernels<float>& baseline_elements();
template const ElementKernels<double>& baseline_elements();

}  // namespace tilefft::cpu_backend
