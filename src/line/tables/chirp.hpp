// The tables of Bluestein's method (see tile/bluestein.hpp), for lengths that are run-time values.
#pragma once

#include <functional>
#include <vector>

#include "line/tables/stockham.hpp"
#include "tilefft/dims.hpp"

namespace tilefft {

/// The first `results` of the transform of `length` points, of which only the first `inputs` may
/// differ from 0. The convolution has `padded` points, at least `inputs + results - 1`.
struct Chirp {
  tile::long_index length = 0;
  tile::long_index inputs = 0;
  tile::long_index results = 0;
  tile::long_index padded = 0;

  /// The entries of the chirp that are used.
  tile::long_index count() const { return inputs > results ? inputs : results; }

  bool operator==(const Chirp&) const = default;
};

using SpectrumOf = std::function<decltype(spectrum_of)>;

/// Appends the filter's spectrum, over `padded`, and then the chirp. Both are computed in double.
template <class Real>
void append_chirp_tables(const Chirp& chirp, std::vector<tile::complex<Real>>& table,
                         const SpectrumOf& transform = spectrum_of);

/// The spectrum alone, in the order that a four-step transform by `factors` leaves it in. Empty if
/// there is no chirp.
template <class Real>
std::vector<tile::complex<Real>> scrambled_chirp_spectrum(const Chirp& chirp, const Dims& factors);

}  // namespace tilefft
