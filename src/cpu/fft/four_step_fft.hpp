// The FFT of a line that outgrows the cache, in two trips through memory.
//
// The line is a matrix of N1 rows and N2 columns. Its columns are transformed a few at a time, then
// twiddled and transposed into a middle array, whose columns give the result's. Each part is about
// the root of the line, so it stays in cache however long the line is. Out of place, the middle
// array is the output.
#pragma once

#include "cpu/fft/line_fft.hpp"

namespace tilefft::cpu_backend {

/// Both `rows` and the other factor are at least the width.
template <class Real>
std::unique_ptr<LineFft<Real>> make_four_step_fft(const LineJob<Real>& job,
                                                  const Kernels<Real>& kernels, std::int64_t rows);

}  // namespace tilefft::cpu_backend
