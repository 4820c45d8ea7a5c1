// One trip through memory, which transforms up to three axes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "planner/line_arguments.hpp"

namespace tilefft {

/// A second input goes through the passes before the last in a scratch of its own.
enum class Buffer { input, output, scratch, second, second_scratch };

/// Something for each `Buffer`.
template <class T>
struct PerBuffer {
  std::array<T, 5> values{};

  T& operator[](Buffer buffer) { return values[static_cast<std::size_t>(buffer)]; }
  const T& operator[](Buffer buffer) const { return values[static_cast<std::size_t>(buffer)]; }
};

inline const char* name_of(Buffer buffer) {
  return PerBuffer<const char*>{{"input", "output", "scratch", "second input", "scratch"}}[buffer];
}

inline bool is_scratch(Buffer buffer) {
  return buffer == Buffer::scratch || buffer == Buffer::second_scratch;
}

/// The axis of a pass that only sums, as lines of one point.
inline constexpr int no_axis = -1;

/// An axis that a pass transforms, with its strides in bytes.
struct Slot {
  int axis = 0;
  Offsets stride;
};

struct PassLeg {
  int slot = 0;
  /// `paired` assumes that the input and the output start at a multiple of two of their scalars.
  LineForm form;
  /// An item's lengths before this leg, by slot.
  std::array<std::int64_t, max_pass_axes> lengths{1, 1, 1};

  std::int64_t item_lines() const {
    std::int64_t lines = 1;
    for (int i = 0; i < max_pass_axes; ++i) lines *= i == slot ? 1 : lengths[i];
    return lines;
  }
};

/// It reads a whole item before writing any of it, so it can run in place.
struct Pass {
  bool is_double = false;
  Buffer source = Buffer::input;
  Buffer sink = Buffer::output;
  /// Fastest first.
  std::vector<Slot> slots;
  std::vector<PassLeg> legs;
  PassFactors<double> factors;
  Batch batch;
  /// If it sums: the lines of each item of `batch`, any second source, and the sum's factors.
  Batch terms{};
  Buffer second = Buffer::second;
  PassFactors<double> sum_factors{};

  const Summation& sum() const { return legs.back().form.sum; }

  const LineSide& source_side() const { return legs.front().form.source; }
  const LineSide& sink_side() const { return legs.back().form.sink; }
  int complex_bytes() const { return is_double ? 16 : 8; }

  /// Padding an empty axis leaves the passes before it with nothing to do.
  bool is_empty() const { return batch.count * legs.back().item_lines() == 0; }

  bool is_wide() const {
    bool wide = batch.axes.size > narrow_batch_axes || source_side().is_stepped() ||
                sink_side().is_stepped() || sum().used;
    for (const PassLeg& leg : legs) wide = wide || leg.form.filtered;
    return wide;
  }

  std::int64_t bytes_moved() const {
    const auto bytes = [](const PassLeg& leg, const LineSide& side) {
      return leg.item_lines() * side.window.count() * side.element_bytes();
    };
    const std::int64_t sources = terms.count * (sum().crossed ? 2 : 1);
    return batch.count *
           (sources * bytes(legs.front(), source_side()) + bytes(legs.back(), sink_side()));
  }
};

}  // namespace tilefft
