// Which indices of a transform exist in memory, and where. Padding and cropping are both this.
// Kernels include it, so it uses nothing from the standard library.
#pragma once

#include "tilefft/tile/config.hpp"

namespace tilefft {

/// An index in a whole line. Where its bounds are constants, most tests on it fold away.
struct LineIndex {
  tile::long_index k;
  tile::long_index least = -(1LL << 62);
  tile::long_index most = 1LL << 62;

  TILEFFT_INLINE bool is_below(tile::long_index end) const {
    return most < end || (least < end && k < end);
  }
  TILEFFT_INLINE bool is(tile::long_index other) const {
    return least <= other && other <= most && k == other;
  }
  TILEFFT_INLINE LineIndex mirrored_if(bool is_mirrored, tile::long_index length) const {
    return is_mirrored ? LineIndex{length - k, length - most, length - least} : *this;
  }
};

/// The indices from `first` on, stored from position `at` on.
struct Run {
  tile::long_index first = 0;
  tile::long_index count = 0;
  tile::long_index at = 0;
};

/// An arc of the circle of indices. `wrapped` is empty unless the arc passes index 0.
struct Arc {
  Run head;
  Run wrapped;

  TILEFFT_INLINE constexpr tile::long_index count() const { return head.count + wrapped.count; }

  /// One past the highest index.
  TILEFFT_INLINE constexpr tile::long_index index_end() const { return head.first + head.count; }

  /// One past the highest position.
  TILEFFT_INLINE constexpr tile::long_index extent() const {
    return head.at > wrapped.at ? head.at + head.count
                                : (wrapped.count > 0 ? wrapped.at + wrapped.count : head.count);
  }

  template <class Index>
  TILEFFT_INLINE constexpr bool contains(Index index) const {
    return index < static_cast<Index>(wrapped.count) ||
           (index >= static_cast<Index>(head.first) && index < static_cast<Index>(index_end()));
  }

  /// Where an index that the arc contains is stored.
  template <class Index>
  TILEFFT_INLINE constexpr tile::long_index position(Index index) const {
    return index + (index < static_cast<Index>(wrapped.count) ? wrapped.at : head.at - head.first);
  }
};

/// The arc of an array of `stored` elements that starts at index `start` of a circle of
/// `length`. Elements that would lap it are dropped.
TILEFFT_INLINE constexpr Arc arc_on_circle(tile::long_index start, tile::long_index stored,
                                           tile::long_index length, bool fft_order) {
  const tile::long_index first = (start % length + length) % length;
  const tile::long_index count = stored < length ? stored : length;
  const tile::long_index head = length - first;
  if (count <= head) return {{first, count, 0}, {}};
  if (fft_order) return {{first, head, stored - head}, {0, count - head, 0}};
  return {{first, head, 0}, {0, count - head, head}};
}

}  // namespace tilefft
