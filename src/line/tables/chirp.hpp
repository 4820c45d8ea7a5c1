// Bluestein's identity, j k = (j^2 + k^2 - (k - j)^2) / 2, makes a transform of any length a
// convolution with a chirp, which can be done at a smooth length.
#pragma once

#include <functional>
#include <vector>

#include "line/tables/stockham.hpp"
#include "tilefft/dims.hpp"
#include "tilefft/tile/complex.hpp"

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

/// The spectrum alone, in the order that a line split into `factors` leaves it in. Empty if there
/// is no chirp.
template <class Real>
std::vector<tile::complex<Real>> scrambled_chirp_spectrum(const Chirp& chirp, const Dims& factors);

}  // namespace tilefft
