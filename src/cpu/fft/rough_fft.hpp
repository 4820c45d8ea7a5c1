// The FFT of a length that is a smooth factor times a rough one, which has only large primes. Only
// the rough factor goes through a chirp, so that its convolutions are short and stay in cache.
#pragma once

#include "cpu/fft/line_fft.hpp"

namespace tilefft::cpu_backend {

template <class Real>
std::unique_ptr<LineFft<Real>> make_rough_fft(const LineJob<Real>& job, std::int64_t rough);

}  // namespace tilefft::cpu_backend
