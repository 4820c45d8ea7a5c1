// The routines that a back end runs, and their lines as views give them.
#pragma once

#include <variant>

#include "line/routines.hpp"
#include "problem/layout.hpp"

namespace tilefft {

using Routine =
    std::variant<Extend, FoldEdges, OverlapAdd, FindBands, SumBands, Unwrap, Coherence, Median>;

/// A line for each index of the sink's axes but those of `along`, with the last axis fastest. The
/// three views have one rank.
inline RoutineLines routine_lines(const View& source, const View& sink, const Dims& along,
                                  long_index width, const View* third = nullptr) {
  RoutineLines result{
      {}, width, static_cast<const char*>(source.data), static_cast<char*>(sink.data)};
  for (int axis = sink.shape.size() - 1; axis >= 0; --axis) {
    if (sink.shape[axis] == 1 || std::ranges::count(along, axis) > 0) continue;
    const auto stride = [&](const View& view) { return view.strides[axis] * size_of(view.dtype); };
    result.lines.count *= sink.shape[axis];
    result.lines.axes.push_back(
        {sink.shape[axis], {{stride(source), stride(sink), third ? stride(*third) : 0}}});
  }
  if (result.lines.axes.size == 0) result.lines.axes.push_back({});
  return result;
}

}  // namespace tilefft
