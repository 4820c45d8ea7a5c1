// Gives the legs of a route their strides, batches and factors, once the schedule has placed them.
#pragma once

#include "planner/pass.hpp"
#include "planner/route.hpp"

namespace tilefft {

/// Where a route's data lies.
struct Placement {
  Route route;
  /// As `PassModel::sums_twins`.
  bool sums_twins;
  /// Where the array is before each pass, and after the last.
  std::vector<Buffer> stops;
  Dims fastest_first;
  /// In bytes. Each four-step line lays out `Buffer::parts` for itself.
  PerBuffer<Dims> strides;
};

/// The type of the array between the legs of two axes.
DType stop_type(const Problem& problem);

/// Whether the last pass reads the parts of a four-step line.
bool waits_in_parts(const Placement& placement);

/// Whether the first line takes the four-step method and is detrended, so that its trend takes
/// passes of its own.
bool fits_trend_first(const Problem& problem, const Route& route);

/// Along one axis, in every operand.
Offsets operand_strides(const Problem& problem, std::int64_t axis, std::int64_t source,
                        std::int64_t sink, std::int64_t second);

/// `chunk` has the extents of the batch axes.
std::vector<Pass> make_passes(const Problem& problem, const Placement& placement,
                              const Dims& chunk);

}  // namespace tilefft
