// The users' callbacks. The headers load_callback and store_callback are their source, or empty.
#pragma once

#include "line/element.hpp"
#include "tilefft/tile/complex.hpp"

// The library's own callbacks, which such a source only names.
#if defined(TILEFFT_LOAD_CALLBACK) || defined(TILEFFT_STORE_CALLBACK)
#include "gpu/kernels/chirp_table.hpp"
#include "gpu/kernels/scatter.hpp"
#endif

// clang-format off
namespace load_side {
#include "load_callback"
}
namespace store_side {
#include "store_callback"
}
// clang-format on

namespace tilefft::kernels {

constexpr bool callback_takes_reals(const Chain& chain) {
  for (const ElementStep& step : chain.steps) {
    if (step.operation == Operation::callback) return step.real;
  }
  return false;
}

float2 pair_of(float);
double2 pair_of(double);

/// Calls the user's function with the types that it expects. One that writes may return nothing.
template <bool TakesReals, bool Returns, class Function, class Real>
tile::complex<Real> call_user(const Function& function, const tile::complex<Real>& value) {
  using Pair = decltype(pair_of(value.re));
  if constexpr (TakesReals && Returns) {
    return {function(value.re), 0};
  } else if constexpr (TakesReals) {
    function(value.re);
  } else if constexpr (Returns) {
    const Pair result = function(Pair{value.re, value.im});
    return {result.x, result.y};
  } else {
    function(Pair{value.re, value.im});
  }
  return value;
}

template <class Real, Chain Load, Chain Store>
struct UserCallbacks {
  using Complex = tile::complex<Real>;

  struct {
    Complex operator()(const Complex& value, const long_index* index, void* user) const {
#ifdef TILEFFT_LOAD_CALLBACK
      return call_user<callback_takes_reals(Load), true>(
          [&](auto given) { return load_side::callback(given, index, user); }, value);
#else
      return value;
#endif
    }
  } load;
  struct {
    Complex operator()(const Complex& value, const long_index* index, void* user) const {
#ifdef TILEFFT_STORE_CALLBACK
      return call_user<callback_takes_reals(Store), Store.touches_memory>(
          [&](auto given) { return store_side::callback(given, index, user); }, value);
#else
      return value;
#endif
    }
  } store;
};

}  // namespace tilefft::kernels
