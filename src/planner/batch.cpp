#include "planner/batch.hpp"

#include <algorithm>
#include <cstdlib>

namespace tilefft {

Batch make_batch(std::vector<BatchAxis> axes, const Offsets& line_stride) {
  std::erase_if(axes, [](const BatchAxis& axis) { return axis.length == 1; });
  const auto interleaves = [&](int side) {
    return std::any_of(axes.begin(), axes.end(), [&](const BatchAxis& axis) {
      return axis.stride[side] != 0 && std::abs(axis.stride[side]) < std::abs(line_stride[side]);
    });
  };
  // A scattered write costs more than a scattered read, so the sink wins a tie.
  const auto side =
      interleaves(Lane::source) && !interleaves(Lane::sink) ? Lane::source : Lane::sink;
  // As an unsigned number less one, the zero stride of a broadcast sorts last.
  const auto distance = [&](const BatchAxis& axis) {
    return static_cast<unsigned long long>(std::abs(axis.stride[side])) - 1;
  };
  std::stable_sort(axes.begin(), axes.end(), [&](const BatchAxis& a, const BatchAxis& b) {
    return distance(a) < distance(b);
  });

  Batch batch;
  for (const BatchAxis& axis : axes) {
    batch.count *= axis.length;
    if (batch.axes.size > 0) {
      BatchAxis& faster = batch.axes[batch.axes.size - 1];
      if (axis.stride == Offsets{}.plus(faster.length, faster.stride)) {
        faster.length *= axis.length;
        continue;
      }
    }
    batch.axes.push_back(axis);
  }
  if (batch.axes.size == 0) batch.axes.push_back({});
  return batch;
}

}  // namespace tilefft
