// A user's callback, as steps that run on the host call it.
#pragma once

#include <algorithm>

#include "runtime/arrays.hpp"

namespace tilefft {

struct HostCallback {
  const BoundCallback& bound;

  template <class Real>
  tile::complex<Real> operator()(const tile::complex<Real>& value, const long_index* index,
                                 void* user) const {
    std::array<std::int64_t, max_rank> at;  // NOLINT(*-member-init)
    std::copy_n(index, bound.rank, at.begin());
    const auto result = bound.body->cpu({value.re, value.im}, Index(at.data(), bound.rank), user);
    return {static_cast<Real>(result.real()), static_cast<Real>(result.imag())};
  }
};

}  // namespace tilefft
