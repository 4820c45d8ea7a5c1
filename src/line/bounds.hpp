// Which positions of a line exist, under `Bounds`. That is worked out once for the line, and takes
// the place of its index, so that each element needs one comparison. Such a line is under 2^30
// long. Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/arguments.hpp"
#include "tilefft/tile/sequence.hpp"

namespace tilefft {

inline constexpr long_index longest_bounded_line = 1 << 30;

/// The first position in the low half, and their count in the high.
TILEFFT_INLINE long_index range_of_line(Bounds bounds, const IndexFields& fields,
                                        long_index index) {
  const auto near = [](long_index at) {
    return at < 0 ? 0 : (at < longest_bounded_line ? at : longest_bounded_line);
  };
  long_index first = 0;
  long_index end = longest_bounded_line;
  bool exists = true;
  tile::static_for<max_bounds>([&](auto i) {
    if (i >= bounds.count) return;
    const long_index from = fields.field(fields.firsts, i) - fields.field(index, i);
    const long_index to = from + fields.field(fields.counts, i);
    if (i == bounds.along) {
      first = near(from);
      end = near(to);
    } else {
      exists &= from <= 0 && to > 0;
    }
  });
  return exists ? first | (end - first) << 32 : 0;
}

TILEFFT_INLINE bool is_in_range(long_index range, long_index position) {
  return static_cast<unsigned>(position) - static_cast<unsigned>(range) <
         static_cast<unsigned>(range >> 32);
}

/// Puts the ranges of a line's two sides in the place of their indices.
template <class Real>
TILEFFT_INLINE Offsets with_ranges(Offsets place, Bounds source, Bounds sink,
                                   const WideArguments<Real>& arguments) {
  long_index& load = place.at[Operand::load_index];
  long_index& store = place.at[Operand::store_index];
  if (source.count > 0) load = range_of_line(source, arguments.load.index, load);
  if (sink.count > 0) store = range_of_line(sink, arguments.store.index, store);
  return place;
}

}  // namespace tilefft
