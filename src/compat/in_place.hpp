// cuFFT and FFTW plan without the arrays that they will run on.
#pragma once

#include <complex>

#include "tilefft/view.hpp"

namespace tilefft::compat {

/// Two layouts on one address, which tells a plan that it will run in place. It is never read.
inline void put_in_place(View& input, View& output) {
  alignas(64) static std::complex<double> anchor;
  input.data = output.data = &anchor;
}

}  // namespace tilefft::compat
