// The FFT of real lines of any length, and its inverse. An even length is a complex line of half
// as many pairs, whose results are folded (see line/access.hpp).
#pragma once

#include "cpu/fft/line_fft.hpp"

namespace tilefft::cpu_backend {

/// To the half spectrum or, if the job's `results` go past it, to the whole one.
template <class Real>
std::unique_ptr<LineFft<Real>> make_real_fft(const LineJob<Real>& job);

/// The real parts of the forward transform of a whole spectrum, given its half.
template <class Real>
std::unique_ptr<LineFft<Real>> make_inverse_real_fft(const LineJob<Real>& job);

/// The roots of that order up to a quarter turn, which folds take.
template <class Real>
Table<Real> fold_roots(std::int64_t length);

}  // namespace tilefft::cpu_backend
