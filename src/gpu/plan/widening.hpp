// Lets one compiled kernel serve pads and crops of many extents.
//
// The kernel is compiled for the next extent up from a short list, which keeps most of its pruning,
// and takes the true one as `Bounds`. Only a pass changes: the arrays between passes keep their
// size.
#pragma once

#include "planner/pass.hpp"

namespace tilefft {

/// Whether an arc of a line of `length` looks chosen, and so may have a kernel of its own.
bool is_round(const Arc& arc, long_index length);

/// Sides with a callback, a trend or bounds already stay as they are, as does the sink of a sum.
Pass widened(Pass pass);

}  // namespace tilefft
