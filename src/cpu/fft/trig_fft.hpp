// A DCT or DST within a line, as an FFT between two changes of order (Makhoul, 1980). Types 2 to 4
// take a real FFT of their own length, and type 1 one of its extension.
#pragma once

#include "cpu/fft/line_fft.hpp"
#include "cpu/plan/line_task.hpp"

namespace tilefft::cpu_backend {

/// For about that many `lines` in one call.
template <class Real>
std::unique_ptr<LineFft<Real>> make_trig_fft(const LineTask& task, std::int64_t lines);

}  // namespace tilefft::cpu_backend
