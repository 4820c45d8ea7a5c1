// Decides exactly whether strided views share memory, so that interleaved views are allowed.
// The question is a bounded linear Diophantine equation, which is NP-complete in general. Views
// made by slicing and transposing take a few steps; for the rest the search gives up in
// milliseconds and says so.
#pragma once

#include "problem/layout.hpp"

namespace tilefft {

enum class Overlap { none, found, undecided };

/// Whether two different indices name the same element.
Overlap self_overlap(const Layout& layout);

/// Whether the views share a byte, when `second` starts `distance` bytes after `first`.
Overlap mutual_overlap(const Layout& first, const Layout& second, std::int64_t distance);

}  // namespace tilefft
