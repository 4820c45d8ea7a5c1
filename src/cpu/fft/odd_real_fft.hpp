// Real lines of odd length, for half the work of complex ones.
#pragma once

#include "cpu/fft/line_fft.hpp"

namespace tilefft::cpu_backend {

/// From reals to their half spectrum. The line is a matrix, as in four_step_fft.hpp. Neighbouring
/// columns are transformed as the two parts of one, and only the upper half of their bins goes on
/// to the second trip. There are at least 2 width - 1 `rows`, and more than 2 width columns.
template <class Real>
std::unique_ptr<LineFft<Real>> make_odd_real_fft(const LineJob<Real>& job,
                                                 const Kernels<Real>& kernels, std::int64_t rows);

/// The way back. The sums of the bins' two parts are a real line, and those of its own bins are the
/// result (a Hartley transform is its own inverse). Null if `make_unfolded_real_fft` is.
template <class Real>
std::unique_ptr<LineFft<Real>> make_hartley_fft(const LineJob<Real>& job);

}  // namespace tilefft::cpu_backend
