// Overlap-save as ordinary jobs. Each convolved axis gains a batch axis that counts its blocks,
// whose stride is the hop, so the blocks overlap in the input and tile the output.
//
// The blocks at the edges reach past the arrays. A device that takes `Bounds` masks those elements,
// and runs all the blocks as one piece. For another, each kind of edge is a piece with its own
// arcs.
#pragma once

#include "problem/problem.hpp"

namespace tilefft {

struct Piece {
  Problem problem;
  /// Of its first element in each operand, from that of the whole job.
  Offsets origin;
};

/// The first has the most blocks. None can run in place.
std::vector<Piece> pieces_of(const Problem& problem, bool takes_bounds);

}  // namespace tilefft
