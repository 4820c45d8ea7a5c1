// Sorts and merges the axes that a pass does not transform.
#pragma once

#include <vector>

#include "line/arguments.hpp"

namespace tilefft {

inline constexpr Batch one_item{1, {}, {BatchAxis{}}};

/// It merges with the slowest axis so far if it continues that.
void append_slowest(Batch& batch, const BatchAxis& axis);

/// Orders the axes by their strides on the side whose lines interleave, so that neighbouring lines
/// share cache lines there. `line_stride` is the stride along a line.
Batch make_batch(const std::vector<BatchAxis>& axes, const Offsets& line_stride = {});

/// Which of `axes` it takes, fastest first.
std::vector<int> batch_order(const std::vector<BatchAxis>& axes, const Offsets& line_stride);

}  // namespace tilefft
