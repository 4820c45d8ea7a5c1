// The median of each line, by a radix select. It never sorts, and writes nothing but its result.
//
// A block takes some neighbouring lines, so that a warp reads neighbouring values. It finds the
// median's bits eight at a time from the top: each round counts the values that match so far, by
// their next eight bits. A short line is left to one thread, which counts the values below each.
#pragma once

#include "line/routines.hpp"

namespace tilefft::kernels {

inline constexpr int median_threads = 1024;
inline constexpr int most_median_lines = 32;
inline constexpr int longest_short_median = 48;

template <class Real>
struct OrderedBits;
template <>
struct OrderedBits<float> {
  using type = unsigned;
};
template <>
struct OrderedBits<double> {
  using type = unsigned long long;
};

template <class Real>
class MedianOfLine {
 public:
  using Key = typename OrderedBits<Real>::type;
  static constexpr int bits = 8 * sizeof(Key);
  static constexpr Key top = Key{1} << (bits - 1);

  TILEFFT_INLINE MedianOfLine(const Median& routine, long_index line)
      : routine_(routine),
        exists_(line < routine.lines.count),
        place_(routine.lines.offsets_of(exists_ ? line : 0)) {}

  /// An integer in the order of the values. Every NaN is the largest.
  TILEFFT_INLINE Key key(long_index i) const {
    const Real value = *routine_.from<Real>(place_, i * routine_.stride);
    if (value != value) return ~Key{0};
    const auto own = __builtin_bit_cast(Key, value);
    return (own & top) != 0 ? ~own : own | top;
  }

  /// It loads several before it uses any, so that they are in flight together.
  template <class Use>
  TILEFFT_INLINE void for_each_key(long_index first, int step, const Use& use) const {
    constexpr int together = 8;
    for (long_index i = first; i < routine_.count; i += together * step) {
      Key keys[together];
      TILEFFT_UNROLL
      for (int j = 0; j < together; ++j)
        keys[j] = key(i + j * step < routine_.count ? i + j * step : i);
      TILEFFT_UNROLL
      for (int j = 0; j < together; ++j) {
        if (i + j * step < routine_.count) use(keys[j]);
      }
    }
  }

  /// Of the two keys in the middle, and the largest.
  TILEFFT_INLINE void write(Key low, Key high, Key largest) const {
    if (!exists_) return;
    const Real median = low == high ? value_of(low) : value_of(low) / 2 + value_of(high) / 2;
    *routine_.to<Real>(place_) =
        largest == ~Key{0} ? value_of(largest) : static_cast<Real>(median * routine_.gain);
  }

 private:
  TILEFFT_INLINE static Real value_of(Key key) {
    const Key own = (key & top) != 0 ? key & ~top : ~key;
    return __builtin_bit_cast(Real, own);
  }

  const Median& routine_;
  bool exists_;
  RoutinePlace place_;
};

template <class Real>
TILEFFT_INLINE void take_short_median(const Median& routine, long_index index) {
  using Key = typename MedianOfLine<Real>::Key;
  const MedianOfLine<Real> line(routine, index);
  const auto count = static_cast<int>(routine.count);
  Key low = 0;
  Key high = 0;
  Key largest = 0;
  for (int i = 0; i < count; ++i) {
    const Key own = line.key(i);
    int below = 0;
    for (int j = 0; j < count; ++j) below += line.key(j) < own ? 1 : 0;
    if (below <= (count - 1) / 2 && own > low) low = own;
    if (below <= count / 2 && own > high) high = own;
    if (own > largest) largest = own;
  }
  line.write(low, high, largest);
}

template <class Real>
struct MedianShared {
  using Key = typename MedianOfLine<Real>::Key;

  unsigned counts[256][most_median_lines];
  /// The bits that are known, and the median's rank among the values that start so.
  Key known[most_median_lines];
  unsigned rank[most_median_lines];
  /// How many values equal the lower median, the least that is above it, and the largest.
  unsigned equal[most_median_lines];
  Key above[most_median_lines];
  Key largest[most_median_lines];
};

/// `Block` also has the atomics `add`, `lower` and `raise`, on shared memory.
template <class Real, class Block>
TILEFFT_INLINE void take_medians(const Block& block, long_index index, const Median& routine,
                                 MedianShared<Real>& shared) {
  using Line = MedianOfLine<Real>;
  using Key = typename Line::Key;
  const int lines = routine.block_lines;
  const int own = block.thread() % lines;
  const int first = block.thread() / lines;
  const int step = median_threads / lines;
  const Line line(routine, index * lines + own);
  if (first == 0) {
    shared.known[own] = shared.largest[own] = 0;
    shared.above[own] = ~Key{0};
    shared.rank[own] = static_cast<unsigned>((routine.count - 1) / 2);
  }
  for (int shift = Line::bits - 8; shift >= 0; shift -= 8) {
    for (int digit = first; digit < 256; digit += step) shared.counts[digit][own] = 0;
    block.sync();
    const Key known = shared.known[own];
    line.for_each_key(first, step, [&](Key key) {
      if (key >> shift >> 8 == known) Block::add(&shared.counts[key >> shift & 255][own], 1U);
    });
    block.sync();
    if (first == 0) {
      unsigned rank = shared.rank[own];
      int digit = 0;
      for (; rank >= shared.counts[digit][own]; ++digit) rank -= shared.counts[digit][own];
      shared.known[own] = known << 8 | digit;
      shared.rank[own] = rank;
      shared.equal[own] = shared.counts[digit][own];
    }
    block.sync();
  }
  const Key low = shared.known[own];
  Key above = ~Key{0};
  Key largest = 0;
  line.for_each_key(first, step, [&](Key key) {
    above = key > low && key < above ? key : above;
    largest = key > largest ? key : largest;
  });
  Block::lower(&shared.above[own], above);
  Block::raise(&shared.largest[own], largest);
  block.sync();
  if (first != 0) return;
  const bool is_alone = routine.count % 2 == 1 || shared.rank[own] + 1 < shared.equal[own];
  line.write(low, is_alone ? low : shared.above[own], shared.largest[own]);
}

}  // namespace tilefft::kernels
