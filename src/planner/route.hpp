// Chooses the order in which axes are transformed, and which of them share a pass.
//
// A padded axis grows the array and a cropped one shrinks it, and every later pass pays for the
// new size: so shrink early and grow late. Axes that fit on chip together save a whole trip. The
// real axis of R2C stays first and that of C2R last, whatever that costs.
#pragma once

#include <vector>

#include "planner/hardware.hpp"
#include "planner/line.hpp"
#include "problem/problem.hpp"

namespace tilefft {

/// One axis on the way from the input to the output. A convolution visits each axis twice, forward
/// and back, but for the one that it turns round on.
struct Leg {
  int axis = 0;
  /// Its windows, packing and filter. How its sides lie in memory is left to the schedule.
  LineForm form;
  /// The array before and after it.
  Dims before;
  Dims after;
};

/// The legs of each pass.
using Route = std::vector<std::vector<Leg>>;

/// Without `hardware`, as on the CPU, every pass has one leg. Axes of length 1 get none, unless
/// that would leave no pass at all. A pass that sums is last, and has one leg.
Route choose_route(const Problem& problem, const Hardware* hardware);

}  // namespace tilefft
