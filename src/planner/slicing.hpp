// Cuts neighbouring passes into slices, so that a slice of one needs only the same slice of the
// pass before, and can find it in a cache.
//
// The slices run along the axes that none of the passes transforms: a batch, the third axis of a
// cube, or a factor of a four-step line. Each pass's items are numbered with those axes slowest,
// and so a slice is a run of items.
#pragma once

#include <optional>

#include "planner/pass.hpp"

namespace tilefft {

struct Slicing {
  /// With their items in the new order.
  std::vector<Pass> passes;
  /// The thinnest slices that there can be. Any number of neighbours makes a slice too.
  long_index slices = 1;
  /// How far apart they lie in a region of scratch that holds them one after another, or else 0.
  PerBuffer<long_index> pitch;

  /// What the passes hand on of one slice, at most.
  double slice_bytes() const;
};

/// Neighbours in memory stay in one slice, in runs of at least `run_bytes`. If `owns_scratch`,
/// other passes do not use it, and the slices may take any order there. There is no slicing if a
/// pass does not read what the one before has written, or if slices would overlap.
std::optional<Slicing> slice_passes(Passes passes, long_index run_bytes, bool owns_scratch);

}  // namespace tilefft
