#include "planner/batch.hpp"

#include <algorithm>
#include <cstdlib>

namespace tilefft {

std::vector<int> batch_order(const std::vector<BatchAxis>& axes, const Offsets& line_stride) {
  const auto interleaves = [&](int side) {
    return std::any_of(axes.begin(), axes.end(), [&](const BatchAxis& axis) {
      return axis.length != 1 && axis.stride[side] != 0 &&
             std::abs(axis.stride[side]) < std::abs(line_stride[side]);
    });
  };
  // A scattered write costs more than a scattered read, so the sink wins a tie.
  const auto side =
      interleaves(Operand::source) && !interleaves(Operand::sink) ? Operand::source : Operand::sink;
  // As an unsigned number less one, the zero stride of a broadcast sorts last.
  const auto distance = [&](const BatchAxis& axis) {
    return static_cast<unsigned long long>(std::abs(axis.stride[side])) - 1;
  };
  std::vector<int> order;
  for (int i = 0; i < std::ssize(axes); ++i) {
    if (axes[i].length != 1) order.push_back(i);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return distance(axes[a]) < distance(axes[b]); });
  return order;
}

void append_slowest(Batch& batch, const BatchAxis& axis) {
  if (axis.length == 1) return;
  BatchAxis& faster = batch.axes[batch.axes.size - 1];
  batch.count *= axis.length;
  if (faster.length == 1) {
    faster = axis;
  } else if (axis.stride == Offsets{}.plus(faster.length, faster.stride)) {
    faster.length *= axis.length;
  } else {
    batch.axes.push_back(axis);
  }
}

Batch make_batch(const std::vector<BatchAxis>& axes, const Offsets& line_stride) {
  Batch batch = one_item;
  for (const int i : batch_order(axes, line_stride)) append_slowest(batch, axes[i]);
  return batch;
}

}  // namespace tilefft
