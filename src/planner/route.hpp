// Chooses the order in which axes are transformed, and which of them share a pass.
//
// A padded axis grows the array and a cropped one shrinks it, and every later pass pays for the
// new size: so shrink early and grow late. Axes that fit on chip together save a whole trip. The
// real axis of R2C stays first and that of C2R last, whatever that costs.
#pragma once

#include <vector>

#include "line/form.hpp"
#include "line/tables/chirp.hpp"
#include "problem/problem.hpp"

namespace tilefft {

/// A leg's place in a four-step line (see gpu/plan/four_step.hpp). Each factor is an axis of its
/// own.
struct LinePart {
  /// Empty if the line is whole.
  Dims factors{};
  /// What is kept of each between the legs, and which lies fastest then.
  Dims extents{};
  bool last_is_fastest = false;
  /// The factor that this leg transforms, and what a step along each adds to `Operand::start`.
  int index = 0;
  Dims starts{};
  bool begins = false;
  bool ends = false;
  Chirp chirp{};

  bool is_four_step() const { return !factors.empty(); }
  std::int64_t value_count() const { return checked_product(extents, "size"); }
};

/// One axis on the way from the input to the output. A convolution visits each axis twice, forward
/// and back, but for the middle one, whose leg has the filter.
struct Leg {
  int axis = 0;
  /// Only its mathematics: arcs, packing, mappings and filter. pass_builder.cpp makes the whole.
  LineForm form;
  /// The array before and after it.
  Dims before;
  Dims after;
  /// Whether its FFT starts from reals, and ends in them.
  bool real_in = false;
  bool real_out = false;
  LinePart part{};

  bool begins_axis() const { return !part.is_four_step() || part.begins; }
  bool ends_axis() const { return !part.is_four_step() || part.ends; }
};

inline Arc whole_arc(long_index count) { return {{0, count, 0}, {}}; }

/// With both `real_in` and `real_out`, the leg is filtered.
LineForm form_of(long_index length, const Arc& input, const Arc& output, bool real_in,
                 bool real_out);

/// Lines of one point, for a pass that only sums or filters.
Leg pointwise_leg(const Dims& shape);

/// The smallest tables that give powers below `range` of a root of unity.
RootTable root_table(long_index period, long_index range);

/// The legs of each pass.
using Route = std::vector<std::vector<Leg>>;

class PassModel;

/// Axes of length 1 get no leg, unless that would leave no pass at all. A pass that sums is last,
/// and has one leg.
Route choose_route(const Problem& problem, const PassModel& model);

}  // namespace tilefft
