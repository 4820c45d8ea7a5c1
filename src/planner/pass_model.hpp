// All that the planner knows of the device that will run its passes.
#pragma once

#include <span>

#include "planner/route.hpp"

namespace tilefft {

/// Legs that might share a pass.
struct LegGroup {
  std::span<const Leg> legs;
  /// How the array lies before them. Between passes it has the order of the output.
  const Layout& source;
  /// Bytes read and written, and bytes of values transformed.
  double moved;
  double work;
};

class PassModel {
 public:
  virtual ~PassModel() = default;

  /// In bytes that a copy would move in that time. HUGE_VAL if the legs cannot run together.
  virtual double cost_of(const Problem& problem, const LegGroup& group) const = 0;

  /// The passes that run a group which was chosen.
  virtual Route passes_of(const Problem& problem, const std::vector<Leg>& legs) const = 0;

  /// Whether a pass has room to sum the spectra of its lines.
  virtual bool has_room_to_sum(const Problem& problem, long_index length) const = 0;

  /// Whether a pass that sums takes a real line as half of a complex one, and not in pairs.
  virtual bool sums_twins() const = 0;
};

/// One axis to a pass, with lines of any length. Passes count as cheaper together where their data
/// stays in a cache.
const PassModel& linewise_model();

}  // namespace tilefft
