// The four-step method, for a line that one block cannot hold: two or three factors of its length,
// each a leg of short lines.
//
// With N = N1 N2, element n1 N2 + n2 goes to result k1 + N1 k2: the first leg transforms over n1,
// and the second over n2, after a twiddle. No leg only transposes. A real line starts with real
// transforms, and so carries half the values of k1 from then on. C2R runs all that backwards. A
// convolution does the last factor, the product and that factor's inverse in one middle pass, so it
// never puts its spectrum in order. A length with no such factors is a convolution with a chirp.
#pragma once

#include "gpu/plan/hardware.hpp"
#include "planner/route.hpp"

namespace tilefft {

/// What runs the legs.
struct LegKernels {
  int value_bytes;
  const Hardware& hardware;
  /// Kernels whose length is a run-time value have fewer butterflies, and no clusters.
  bool take_any_length;

  bool have_butterflies(long_index length) const;
};

/// Whether one block can transform a line. A `strided` one needs room for a few neighbours.
bool fits_one_block(const LineForm& form, bool strided, const LegKernels& kernels);

/// Whether such a line can be done as factors, and needs no chirp.
bool has_short_factors(long_index length, const LegKernels& kernels);

/// The passes of a leg. If it is filtered, it must have short factors.
Route four_step_route(const Leg& leg, bool strided, const LegKernels& kernels);

/// The same for a forward line whose last pass sums, and takes at most `longest` points. Its lines
/// are contiguous there, as in a convolution. Empty if there are no such factors.
Route summing_four_step_route(const Leg& leg, long_index longest, const LegKernels& kernels);

}  // namespace tilefft
