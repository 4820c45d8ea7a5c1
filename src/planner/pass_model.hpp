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

  /// The passes of a job's last leg, the last of which sums its lines. If there are none, the lines
  /// go through scratch to a pass that only sums.
  virtual Route summing_passes(const Problem& problem, const Leg& leg) const = 0;

  /// Whether a pass that sums takes a real line as half of a complex one, and not in pairs.
  virtual bool sums_twins() const = 0;

  virtual bool takes_bounds() const = 0;
};

/// One axis to a pass, with lines of any length. Passes count as cheaper together where their data
/// stays in a cache.
const PassModel& linewise_model();

}  // namespace tilefft
