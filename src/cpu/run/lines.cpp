#include "cpu/run/lines.hpp"

#include "cpu/plan/line_task.hpp"

namespace tilefft::cpu_backend {

int axis_to_walk(const Batch& batch, long_index line_points) {
  constexpr long_index enough_points = 256;
  const auto points = [&](int axis) {
    return std::min(batch.axes[axis].length * line_points, enough_points);
  };
  int best = 0;
  for (int axis = 1; axis < batch.axes.size; ++axis) {
    if (points(axis) > points(best)) best = axis;
  }
  return best;
}

Lookahead::Region Lines::region(int operand, const LineSide& side, const char* start,
                                long_index lines) const {
  if (!side.chain.touches_memory) return {};
  const long_index extent = stored_arc(side).extent();
  const int bytes = side.element_bytes();
  if (side.contiguous) return Lookahead::region(start, extent * bytes, between()[operand], lines);
  if (between()[operand] != bytes) return {};
  return Lookahead::region(start, lines * bytes, along()[operand], extent);
}

Lookahead::Region Lines::next_of_filter(long_index lines, int real_bytes) const {
  const LineForm& form = launch.pass.legs[0].form;
  const int bytes = form.filter_map.real ? real_bytes : 2 * real_bytes;
  if (between()[Operand::filter] != bytes) return {};
  return Lookahead::region(grid(Operand::filter).at(count, 0), lines * bytes,
                           along()[Operand::filter], form.length);
}

}  // namespace tilefft::cpu_backend
