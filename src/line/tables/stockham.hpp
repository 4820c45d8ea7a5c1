// The forward FFT that the planner makes tables with: in double, in scalar stages between two
// buffers. tile/fft_shape.hpp explains a stage's indices.
#pragma once

#include <vector>

#include "tilefft/tile/complex.hpp"

namespace tilefft {

/// The length must have butterflies (see factorize.hpp).
std::vector<tile::complex<double>> spectrum_of(std::vector<tile::complex<double>> values);

}  // namespace tilefft
