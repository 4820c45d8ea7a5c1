// How rows of reals become the complex rows of an FFT, and how its results become reals again.
// Padding, cropping and the order and twiddles of a DCT or DST are all only entries of these
// tables.
#pragma once

#include <vector>

#include "cpu/elements/elements.hpp"
#include "cpu/plan/line_task.hpp"

namespace tilefft::cpu_backend {

/// The FFT that does a task's work. Its domains are those of the task, but for a DCT or DST.
LineTask fft_behind(const LineTask& task);

/// For each complex row that it starts from, and for each that it ends with. They are empty for a
/// side that is not real, and apply none of the task's factors but the gain of a real result.
template <class Real>
std::vector<RowPair<Real>> rows_to_join(const LineTask& task);
template <class Real>
std::vector<RowPair<Real>> rows_to_part(const LineTask& task);

}  // namespace tilefft::cpu_backend
