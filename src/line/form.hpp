// What a pass does to the lines of one axis, as plain data that both back ends read.
// Every line is a forward complex FFT, the core, between a way to read and a way to write.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/arc.hpp"
#include "line/element.hpp"
#include "line/frames.hpp"

namespace tilefft {

using tile::long_index;

/// How the elements of a line stand to the core's values.
enum class Packing {
  /// One for one.
  plain,
  /// The reals of an even length, two to a value, for a core of half that length.
  pairs,
  /// The half spectrum of such pairs: bins k and M - k mix with values k and M - k.
  folded,
  /// The half spectrum of an odd length, read once as it is and once conjugated.
  mirrored
};

/// Powers below `range` of exp(-2 pi i / period). With `low_bits`, each is made from two entries:
/// the fine ones come first, less 1 so that they lose nothing to rounding.
struct RootTable {
  long_index period = 0;
  long_index range = 0;
  int low_bits = 0;

  TILEFFT_INLINE constexpr long_index low_count() const {
    return low_bits == 0 ? 0 : 1LL << low_bits;
  }
  TILEFFT_INLINE constexpr long_index size() const {
    return range == 0 ? 0 : low_count() + ((range - 1) >> low_bits) + 1;
  }
};

/// A number below 1, with 128 bits after the point.
struct Fraction {
  unsigned long long high = 0;
  unsigned long long low = 0;
};

TILEFFT_INLINE constexpr Fraction reciprocal_of(long_index n) {
  const __uint128_t bits = ~__uint128_t{0} / n;
  return {static_cast<unsigned long long>(bits >> 64), static_cast<unsigned long long>(bits)};
}

/// For a line whose elements are not simply those of its axis. Element i is point `start + step i`
/// of the FFT of the whole axis, where `start` is in `Operand::start`. line/mapping.hpp does the
/// rest.
struct Mapping {
  /// The axis's length, or 0 for no mapping, and what is stored of it.
  long_index circle = 0;
  Arc arc{};
  /// Of that FFT.
  long_index length = 0;
  Trig trig{};
  long_index step = 1;
  /// If only half that FFT's spectrum is stored: the first factor of its length.
  long_index halved = 0;
  /// If it is a convolution with a chirp: how many points exist, and whether its results are real.
  long_index chirped = 0;
  bool real = false;
  int trend_terms = 0;
  /// For a chirp: 1 / (2 length).
  Fraction half_reciprocal{};

  TILEFFT_INLINE constexpr bool is_used() const { return circle > 0; }
  /// The elements of the axis, were it neither padded nor cropped.
  TILEFFT_INLINE constexpr long_index all() const {
    return halved > 0 && trig.type == 0 ? circle / 2 + 1 : circle;
  }
};

/// Result k of a part of a four-step line meets element `start + step k` of the filter.
struct FilterMap {
  long_index step = 0;
  /// If the filter is half a spectrum: the length of the whole.
  long_index mirror = 0;
  /// Whether the filter's elements are, in any line.
  bool real = false;
};

/// How one side of a line lies in memory.
struct LineSide {
  Arc arc;
  Packing packing = Packing::plain;
  Scalar scalar = Scalar::float32;
  /// The elements are real.
  bool real = false;
  /// The stride is one element.
  bool contiguous = false;
  /// Each complex value, or each pair of reals, is aligned and moves in one access.
  bool paired = false;
  /// It lies in shared memory, between two axes of one pass.
  bool on_chip = false;
  Chain chain{};
  Mapping map{};
  /// Those of a mapping or, without one, of the twiddle between two parts.
  RootTable roots{};
  /// Its values are met once, so a GPU's cache should drop them before any others.
  bool streams = false;

  TILEFFT_INLINE constexpr bool is_twiddled() const { return roots.range > 0 && !map.is_used(); }

  TILEFFT_INLINE constexpr int element_bytes() const { return (real ? 1 : 2) * bytes_of(scalar); }

  /// Whether it needs more than loads and stores of floats or doubles.
  TILEFFT_INLINE constexpr bool is_stepped() const {
    return changes_values() || chain.bounds.count > 0;
  }
  TILEFFT_INLINE constexpr bool changes_values() const {
    return chain.steps.size + chain.trend_terms > 0 ||
           (scalar != Scalar::float32 && scalar != Scalar::float64);
  }
};

/// How the results of many lines, the terms, are summed into one line of the sink.
struct Summation {
  bool used = false;
  /// A term is conj(X) Y, of a line from each of two sources.
  bool crossed = false;
  /// A term is that product or |X|^2 and no more.
  bool quadratic = false;
  /// Such a product is of values times the norm, without which it could overflow.
  bool normed = false;
  /// Two real lines share one core, as its real and imaginary parts. Quadratic terms need no
  /// separating: what mixes the two cancels between the sums of bins k and N - k.
  bool twins = false;
  /// The terms lie along several axes that do not merge.
  bool scattered = false;
  /// The sink as a term meets it: with the steps before the sum. The sink itself has the rest.
  LineSide term{};
};

/// The part of a line's work that a GPU kernel knows at compile time.
struct LineForm {
  long_index length = 1;
  LineSide source;
  LineSide sink;
  /// The core is followed by the filter, and by a second core that inverts it.
  bool filtered = false;
  /// The line that comes out is real, so a filter holds half a spectrum.
  bool real_result = false;
  /// Its place in a callback's index, and 0 without a callback.
  int axis = 0;
  Summation sum{};
  FilterMap filter_map{};
  /// The pass only fits each line's trend, and writes that.
  bool fits_trend = false;
  /// What the results go to, in place of the sink.
  Finish finish{};

  TILEFFT_INLINE constexpr bool halves() const {
    return source.packing == Packing::pairs || source.packing == Packing::folded;
  }
  TILEFFT_INLINE constexpr long_index core_length() const { return halves() ? length / 2 : length; }

  TILEFFT_INLINE constexpr bool is_twiddled() const {
    return source.is_twiddled() || sink.is_twiddled();
  }

  TILEFFT_INLINE constexpr int halo() const { return finish.halo(sink.arc.count()); }

  /// The steps that meet each result, among them any callback.
  TILEFFT_INLINE constexpr const Chain& first_store_chain() const {
    return sum.used ? sum.term.chain : sink.chain;
  }

  /// The complex values to write.
  TILEFFT_INLINE constexpr long_index result_count() const {
    const long_index end = sink.arc.index_end();
    return sink.packing == Packing::pairs ? (end + 1) / 2 : end;
  }

  /// The entries exp(-2 pi i k / length) that folding needs.
  TILEFFT_INLINE constexpr long_index fold_root_count() const {
    return halves() ? length / 2 + 1 : 0;
  }

  /// Those are followed by the roots of the source, and then of the sink.
  TILEFFT_INLINE constexpr long_index side_roots_at(bool is_source) const {
    return fold_root_count() + (is_source ? 0 : source.roots.size());
  }
  TILEFFT_INLINE constexpr long_index root_count() const {
    return side_roots_at(false) + sink.roots.size();
  }

  /// The core's points that can differ from 0, and the results that are needed of it.
  TILEFFT_INLINE constexpr long_index core_inputs() const {
    return source.packing == Packing::plain && !filtered && source.arc.count() > 0
               ? source.arc.index_end()
               : core_length();
  }
  TILEFFT_INLINE constexpr long_index core_results() const {
    return sink.packing == Packing::folded || filtered ? core_length() : result_count();
  }
};

}  // namespace tilefft
