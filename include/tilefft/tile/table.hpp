// Reads tables in global memory that no running kernel writes. Knowing that, the compiler can
// issue a load ahead of a barrier or a store.
#pragma once

#include "tilefft/tile/complex.hpp"

namespace tilefft::tile {

template <class Real>
TILEFFT_INLINE complex<Real> load_table(const complex<Real>* entry) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    const float2 value = __ldg(reinterpret_cast<const float2*>(entry));
    return {value.x, value.y};
  } else {
    const double2 value = __ldg(reinterpret_cast<const double2*>(entry));
    return {value.x, value.y};
  }
#else
  return *entry;
#endif
}

template <class Real>
TILEFFT_INLINE Real load_table(const Real* entry) {
#ifdef __CUDA_ARCH__
  return __ldg(entry);
#else
  return *entry;
#endif
}

}  // namespace tilefft::tile
