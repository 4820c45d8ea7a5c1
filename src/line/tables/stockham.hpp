// The forward FFT that the planner makes tables with, for a length that is a run-time value.
#pragma once

#include "tilefft/tile/host_tables.hpp"

namespace tilefft {

/// The length must have butterflies (see factorize.hpp).
tile::host_line spectrum_of(tile::host_line values);

}  // namespace tilefft
