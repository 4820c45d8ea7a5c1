// The two ends of the transform that makes the spectrum of a long chirp's filter. As its load and
// store callbacks they compute each input, and put each result in the order that a four-step
// convolution leaves its spectrum in. tile/host_tables.hpp does the same for short ones.
#pragma once

#include "tilefft/tile/config.hpp"

namespace tilefft::kernels {

struct ChirpTableArguments {
  /// As in `Chirp`.
  tile::long_index length;
  tile::long_index inputs;
  tile::long_index results;
  tile::long_index padded;
  /// Those of `padded`, with 1 for a third that is not there.
  tile::long_index factors[3];
  /// Of the table's values. The transform itself is always in double.
  bool holds_doubles;
  void* table;
};

#ifdef __CUDACC__
inline double2 load_chirp_filter(double2 /*unused*/, const tile::long_index* index, void* user) {
  const auto& chirp = *static_cast<const ChirpTableArguments*>(user);
  const auto root = [&](tile::long_index k) {
    const auto square = static_cast<__uint128_t>(k) * k % (2 * chirp.length);
    double2 value;
    sincospi(static_cast<double>(square) / chirp.length, &value.y, &value.x);
    return value;
  };
  const tile::long_index at = index[0];
  if (at < chirp.results) return root(at);
  return chirp.padded - at < chirp.inputs ? root(chirp.padded - at) : double2{0, 0};
}

inline void store_chirp_spectrum(double2 value, const tile::long_index* index, void* user) {
  const auto& chirp = *static_cast<const ChirpTableArguments*>(user);
  tile::long_index at = 0;
  tile::long_index rest = index[0];
  for (const tile::long_index factor : chirp.factors) {
    at = at * factor + rest % factor;
    rest /= factor;
  }
  if (chirp.holds_doubles) {
    static_cast<double2*>(chirp.table)[at] = value;
  } else {
    static_cast<float2*>(chirp.table)[at] = {static_cast<float>(value.x),
                                             static_cast<float>(value.y)};
  }
}
#endif

}  // namespace tilefft::kernels
