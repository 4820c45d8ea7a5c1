// The input or the output of a problem, so that one piece of code can describe either.
#pragma once

#include "problem/problem.hpp"

namespace tilefft::explaining {

struct Side {
  const Problem& problem;
  bool is_input;

  const Layout& layout() const { return is_input ? problem.input : problem.output; }
  const Arc& arc(const TransformAxis& axis) const { return is_input ? axis.input : axis.output; }

  /// The indices that the axis has on this side, stored or not.
  std::int64_t length(const TransformAxis& axis) const {
    if (axis.taps > 0) return axis.input.count() + (is_input ? 0 : axis.taps - 1);
    const bool halved = axis.axis == problem.axes.back().axis && !problem.has_filter() &&
                        problem.kind == (is_input ? Kind::c2r : Kind::r2c);
    return halved ? axis.length / 2 + 1 : axis.length;
  }

  /// Whether every index is stored, in order from position 0.
  bool is_whole(const TransformAxis& axis) const { return arc(axis).head.count == length(axis); }
};

inline Dims batch_axes(const Problem& problem) {
  Dims batch;
  for (int axis = 0; axis < problem.input.shape.size(); ++axis) {
    if (problem.is_batch(axis)) batch.push_back(axis);
  }
  return batch;
}

inline std::int64_t transform_count(const Problem& problem) {
  std::int64_t count = 1;
  for (const std::int64_t axis : batch_axes(problem)) count *= problem.input.shape[axis];
  return count;
}

/// "sum" or "mean"
inline const char* reduction_name(const Problem& problem) {
  return problem.reduction == Reduction::sum ? "sum" : "mean";
}

}  // namespace tilefft::explaining
