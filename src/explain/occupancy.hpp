// Goes from an address back to the elements of a view that lie there.
// Overlapping strides make that a search, which is cut short: a picture needs only a few answers.
#pragma once

#include "explain/side.hpp"

namespace tilefft::explaining {

/// An element, as the job sees it.
struct Occupant {
  /// Counts the input's batch axes, the last fastest.
  std::int64_t transform = 0;
  /// Its logical index along each transformed axis, from the lowest axis up.
  Dims index;
};

struct Occupants {
  /// In the order of their transforms.
  std::vector<Occupant> found;
  /// Whether the cell is in the view, but no transform reads it.
  bool dropped = false;
  /// Whether the search gave up before it found any.
  bool unknown = false;
};

/// Up to `limit` of the elements that lie `offset` elements above the view's lowest.
Occupants occupants_at(const Side& side, std::int64_t offset, std::size_t limit);

/// The axes longer than 1, by the size of their strides, smallest first.
Dims fastest_first(const Layout& layout);

}  // namespace tilefft::explaining
