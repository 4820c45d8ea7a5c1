// One trip through memory, which transforms up to three axes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "line/arguments.hpp"
#include "line/tables/chirp.hpp"
#include "tilefft/dims.hpp"

namespace tilefft {

/// A second input goes through the passes before the last in a scratch of its own. A four-step line
/// waits in `parts`, and a sum of several chunks in `carried`.
enum class Buffer {
  input,
  output,
  scratch,
  second,
  second_scratch,
  parts,
  second_parts,
  trends,
  carried
};

/// In their order within the scratch.
inline constexpr std::array scratch_regions{Buffer::scratch, Buffer::second_scratch,
                                            Buffer::parts,   Buffer::second_parts,
                                            Buffer::trends,  Buffer::carried};

/// Something for each `Buffer`.
template <class T>
struct PerBuffer {
  std::array<T, 9> values{};

  T& operator[](Buffer buffer) { return values[static_cast<std::size_t>(buffer)]; }
  const T& operator[](Buffer buffer) const { return values[static_cast<std::size_t>(buffer)]; }
};

/// Whether an operand lies as the source does, and not as the sink.
inline bool is_on_source(int operand) {
  return operand == Operand::source ||
         (operand >= Operand::load_index && operand < Operand::store_index);
}

inline bool is_scratch(Buffer buffer) {
  return std::count(scratch_regions.begin(), scratch_regions.end(), buffer) > 0;
}

inline const char* name_of(Buffer buffer) {
  if (is_scratch(buffer)) return "scratch";
  return buffer == Buffer::input ? "input" : (buffer == Buffer::output ? "output" : "second input");
}

/// The axis of a pass that only sums or filters, as lines of one point.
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
  Scalar compute = Scalar::float32;
  Buffer source = Buffer::input;
  Buffer sink = Buffer::output;
  /// Fastest first.
  std::vector<Slot> slots;
  std::vector<PassLeg> legs;
  PassFactors<double> factors;
  Batch batch;
  Buffer second = Buffer::second;
  /// If it sums: the lines of each item of `batch`, and the sum's factors (see `SumArguments`).
  Batch terms{};
  double shrink = 1;
  PassFactors<double> sum_factors{};
  /// If it is part of a convolution with a chirp, and the factors of that.
  Chirp chirp{};
  Dims chirp_factors{};
  /// The array's axes that `batch` runs over, slowest first, and their lengths. Empty if it sums,
  /// or if its lines take four steps.
  Dims batch_axes{};
  Dims batch_lengths{};
  IndexFields load_index{};
  IndexFields store_index{};

  /// Into how many equal runs the items of this pass and of `next` can be cut, so that a run of
  /// `next` needs only the same run of this. A back end can then finish a plane while it is in
  /// cache.
  std::int64_t slices_shared_with(const Pass& next) const {
    std::int64_t slices = 1;
    const int most = sink == next.source ? std::min(batch_axes.size(), next.batch_axes.size()) : 0;
    for (int i = 0; i < most && batch_axes[i] == next.batch_axes[i]; ++i)
      slices *= batch_lengths[i];
    return slices;
  }

  /// How far apart lines lie in memory, counting what `Operand::start` adds on a mapped side. A
  /// `sign` of -1 takes that off again.
  Offsets apparent(Offsets stride, int sign = 1) const {
    const long_index start = sign * stride[Operand::start];
    if (source_side().map.is_used())
      stride.at[Operand::source] += start * slots[legs.front().slot].stride[Operand::source];
    if (sink_side().map.is_used())
      stride.at[Operand::sink] += start * slots[legs.back().slot].stride[Operand::sink];
    return stride;
  }

  /// The same for the elements of a line.
  Offsets apparent_along(const PassLeg& leg) const {
    Offsets stride = slots[leg.slot].stride;
    stride.at[Operand::source] *= leg.form.source.map.step;
    stride.at[Operand::sink] *= leg.form.sink.map.step;
    return stride;
  }

  /// Whether its filter is the spectrum of its chirp, and not the job's.
  bool filters_by_chirp() const { return chirp.padded > 0 && legs[0].form.filtered; }

  const Summation& sum() const { return legs.back().form.sum; }

  const LineSide& source_side() const { return legs.front().form.source; }
  const LineSide& sink_side() const { return legs.back().form.sink; }
  int complex_bytes() const { return 2 * bytes_of(compute); }

  /// Padding an empty axis leaves the passes before it with nothing to do.
  bool is_empty() const { return batch.count * legs.back().item_lines() == 0; }

  bool is_wide() const {
    bool wide = batch.axes.size > narrow_batch_axes || source_side().is_stepped() ||
                sink_side().is_stepped() || sum().used || legs.back().form.finish.is_used();
    for (const PassLeg& leg : legs) {
      const LineForm& form = leg.form;
      wide = wide || form.filtered || form.source.map.step > 1 || form.sink.map.step > 1 ||
             form.source.is_twiddled() || form.sink.is_twiddled();
    }
    return wide;
  }

  std::int64_t bytes_moved() const {
    const auto bytes = [](const PassLeg& leg, const LineSide& side) {
      const Mapping& map = side.map;
      // Of a mapped line, count the part that is stored.
      const double all = static_cast<double>(map.step * leg.form.length) /
                         (map.halved > 0 && map.chirped == 0 ? 2 : 1);
      const double elements =
          static_cast<double>(map.is_used() ? map.arc.count() : side.arc.count()) *
          (map.step > 1 ? static_cast<double>(leg.form.length) / all : 1);
      return static_cast<double>(leg.item_lines() * side.element_bytes()) * elements;
    };
    const auto sources = static_cast<double>(terms.count * (sum().crossed ? 2 : 1));
    return std::llround(
        static_cast<double>(batch.count) *
        (sources * bytes(legs.front(), source_side()) + bytes(legs.back(), sink_side())));
  }
};

}  // namespace tilefft
