// The FFT of a line that stays in cache.
//
// The line is a matrix with as many rows as its first radix. One stage transforms the columns,
// twiddles them and transposes them in registers. What is left is a `ColumnFft` of the transposed
// matrix, so no trip through the line is only a move.
#pragma once

#include "cpu/fft/column_fft.hpp"
#include "cpu/fft/line_fft.hpp"

namespace tilefft::cpu_backend {

/// A line of one butterfly, with a line in each lane.
template <class Real>
std::unique_ptr<LineFft<Real>> make_whole_fft(const LineJob<Real>& job,
                                              const Kernels<Real>& kernels);

/// The first radix, and the product of the `rest`, are at least the width.
template <class Real>
std::unique_ptr<LineFft<Real>> make_matrix_fft(const LineJob<Real>& job,
                                               const Kernels<Real>& kernels, int first,
                                               const std::vector<int>& rest);

}  // namespace tilefft::cpu_backend
