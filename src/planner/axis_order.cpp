#include "planner/axis_order.hpp"

#include <cstdlib>

namespace tilefft {

std::vector<TransformAxis> order_axes(const Problem& problem) {
  std::vector<TransformAxis> axes = problem.axes;
  if (problem.kind != Kind::c2c) axes.pop_back();
  std::erase_if(
      axes, [](const TransformAxis& axis) { return axis.length == 1 && axis.input.count() == 1; });

  // Swapping two neighbouring passes changes only the array between them, so sorting by growth
  // moves the fewest bytes. Among equals the axis that is fastest in the input goes first.
  const auto rank_of = [&](const TransformAxis& axis) {
    return std::pair{static_cast<double>(axis.output.count()) /
                         static_cast<double>(std::max<long long>(axis.input.count(), 1)),
                     std::abs(problem.input.strides[axis.axis])};
  };
  std::stable_sort(axes.begin(), axes.end(), [&](const TransformAxis& a, const TransformAxis& b) {
    return rank_of(a) < rank_of(b);
  });

  if (problem.kind == Kind::r2c) {
    axes.insert(axes.begin(), problem.axes.back());
  } else if (problem.kind == Kind::c2r || axes.empty()) {
    axes.push_back(problem.axes.back());
  }
  return axes;
}

}  // namespace tilefft
