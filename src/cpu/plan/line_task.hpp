// What a pass does to a line, apart from where the line lies and what steps it takes on the way.
// The transforms see only this, on elements that are in the order of their indices.
#pragma once

#include <optional>

#include "planner/pass.hpp"

namespace tilefft::cpu_backend {

/// `half` is the bins of a real line, up to the middle one.
enum class Domain { real, complex, half };

/// The forward transform between the two `factors`.
struct LineTask {
  long_index length = 1;
  Domain from = Domain::complex;
  Domain to = Domain::complex;
  /// The elements that can differ from 0, and those that are needed.
  Arc input;
  Arc output;
  PassFactors<double> factors{};
  Trig trig{};

  long_index count(Domain domain) const { return domain == Domain::half ? length / 2 + 1 : length; }
  long_index inputs() const { return input.count() > 0 ? input.index_end() : count(from); }
  long_index results() const { return output.count() > 0 ? output.index_end() : count(to); }
  bool reads_all() const { return input.head.count == count(from) && input.head.at == 0; }
  bool writes_all() const { return output.head.count == count(to) && output.head.at == 0; }
};

/// The elements of a side that exist in memory.
inline const Arc& stored_arc(const LineSide& side) {
  return side.map.is_used() ? side.map.arc : side.arc;
}

inline int parts_of(Domain domain) { return domain == Domain::real ? 1 : 2; }

/// With a filter, the second takes the product back.
struct LineTasks {
  LineTask first;
  std::optional<LineTask> second{};

  const LineTask& last() const { return second ? *second : first; }
};

LineTasks tasks_of(const Pass& pass);

}  // namespace tilefft::cpu_backend
