// The two things that a spectrum can ask for and no pass can do, since each needs a whole row.
// Both views are packed and on the CPU, in double precision.
#pragma once

#include "tilefft/view.hpp"

namespace tilefft {

/// Along the last axis of `spectra`, and for each part of a complex value. It
/// is corrected for the bias of the median of a power, as SciPy's is.
void take_medians(const View& spectra, const View& medians);

/// Adds cycles so that no step along `axis` is more than half of one, as numpy.unwrap does.
void unwrap(const View& angles, int axis);

}  // namespace tilefft
