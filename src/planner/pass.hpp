// One trip through memory, which transforms up to three axes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "line/arguments.hpp"
#include "line/tables/chirp.hpp"
#include "line/trend_pieces.hpp"
#include "tilefft/dims.hpp"

namespace tilefft {

/// A second input goes through the passes before the last in a scratch of its own. A four-step line
/// waits in `parts`, and a sum of several chunks in `carried`. A relay keeps order by `counters`.
enum class Buffer {
  input,
  output,
  scratch,
  second,
  second_scratch,
  parts,
  second_parts,
  trends,
  carried,
  counters
};

/// In their order within the scratch.
inline constexpr std::array scratch_regions{
    Buffer::scratch, Buffer::second_scratch, Buffer::parts,   Buffer::second_parts,
    Buffer::trends,  Buffer::carried,        Buffer::counters};

/// Something for each `Buffer`.
template <class T>
struct PerBuffer {
  std::array<T, 10> values{};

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

/// An axis of the array that a pass does not transform, or such a factor of a four-step line.
struct ItemAxis : BatchAxis {
  /// Alike in all the passes that have it.
  int name = 0;
};

/// A pass's part in a relay: neighbouring passes in one launch, which hand slices of their items
/// on through a cache (see planner/slicing.hpp). All is zero in a pass that is launched alone.
struct RelayPart {
  /// The passes that follow this one in its launch.
  int followers = 0;
  /// Of each slice but the last, which may have fewer.
  long_index slice_items = 0;
  /// How many slices it stays behind the first pass.
  double lag = 0;
  /// The slices that may be under way at once.
  long_index ring = 0;
  /// The room for one slice in the source and in the sink, if that has room for only `ring`.
  std::array<long_index, 2> slot_bytes{};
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
  /// What `batch` runs over, slowest first. Empty if it sums.
  std::vector<ItemAxis> item_axes{};
  RelayPart relay{};
  IndexFields load_index{};
  IndexFields store_index{};
  /// If its form `fits_trend`.
  TrendPieces trend_pieces{};

  /// Into how many equal runs the items of this pass and of `next` can be cut, so that a run of
  /// `next` needs only the same run of this. A back end can then finish a plane while it is in
  /// cache.
  std::int64_t slices_shared_with(const Pass& next) const {
    std::int64_t slices = 1;
    const std::size_t most =
        sink == next.source ? std::min(item_axes.size(), next.item_axes.size()) : 0;
    for (std::size_t i = 0; i < most && item_axes[i].name == next.item_axes[i].name; ++i)
      slices *= item_axes[i].length;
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
             form.is_twiddled();
    }
    return wide;
  }

  double bytes_read() const {
    if (!trend_pieces.reads_line()) return 0;
    return static_cast<double>(terms.count * (sum().crossed ? 2 : 1)) *
           bytes_of_side(legs.front(), source_side());
  }
  double bytes_written() const { return bytes_of_side(legs.back(), sink_side()); }
  std::int64_t bytes_moved() const { return std::llround(bytes_read() + bytes_written()); }

  double bytes_of_side(const PassLeg& leg, const LineSide& side) const {
    const Mapping& map = side.map;
    // Of a mapped line, count the part that is stored.
    const double all = static_cast<double>(map.step * leg.form.length) /
                       (map.halved > 0 && map.chirped == 0 ? 2 : 1);
    const double elements =
        static_cast<double>(map.is_used() ? map.arc.count() : side.arc.count()) *
        (map.step > 1 ? static_cast<double>(leg.form.length) / all : 1);
    return static_cast<double>(batch.count * leg.item_lines() * side.element_bytes()) * elements;
  }
};

/// The passes of one launch: one alone, or those of a relay.
using Passes = std::span<const Pass>;

inline std::vector<Passes> launches_of(Passes passes) {
  std::vector<Passes> launches;
  for (std::size_t i = 0; i < passes.size(); i += launches.back().size())
    launches.push_back(passes.subspan(i, passes[i].relay.followers + 1));
  return launches;
}

}  // namespace tilefft
