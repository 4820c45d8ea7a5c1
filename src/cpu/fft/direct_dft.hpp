// The transform of a short line by its definition, with the bins across the lanes.
#pragma once

#include "cpu/fft/line_fft.hpp"

namespace tilefft::cpu_backend {

/// A complex line has an odd length. A real one, of two points or more, gives its half spectrum.
template <class Real>
std::unique_ptr<LineFft<Real>> make_direct_dft(const LineJob<Real>& job, bool is_complex);

}  // namespace tilefft::cpu_backend
