// Chooses the order in which axes are transformed.
// A padded axis grows the array and a cropped one shrinks it, and every later pass pays for the
// new size: so shrink early and grow late. The real axis of R2C stays first and that of C2R last,
// whatever that costs.
#pragma once

#include "problem/problem.hpp"

namespace tilefft {

/// Leaves out axes of length 1, which need no pass, but never returns an empty list.
std::vector<TransformAxis> order_axes(const Problem& problem);

}  // namespace tilefft
