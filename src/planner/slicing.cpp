#include "planner/slicing.hpp"

#include <cstdlib>

#include "planner/batch.hpp"
#include "problem/layout.hpp"

namespace tilefft {
namespace {

constexpr std::array sides{Operand::source, Operand::sink};

Buffer buffer_of(const Pass& pass, int side) {
  return side == Operand::source ? pass.source : pass.sink;
}

const ItemAxis* find_axis(const Pass& pass, int name) {
  const auto found = std::ranges::find(pass.item_axes, name, &ItemAxis::name);
  return found == pass.item_axes.end() ? nullptr : &*found;
}

/// An axis that all the passes have. A slice takes `group` neighbours of it.
struct SliceAxis {
  int name;
  long_index length;
  long_index group = 1;
  /// In each buffer that the passes use.
  PerBuffer<long_index> stride{};
  /// Whether a filter changes along it.
  bool moves_filter = false;
};

/// Nothing, unless it steps alike wherever two passes meet one buffer.
std::optional<SliceAxis> shared_axis(Passes passes, const ItemAxis& axis, long_index run_bytes) {
  SliceAxis shared{axis.name, axis.length};
  long_index nearest = run_bytes;
  for (const Pass& pass : passes) {
    const ItemAxis* own = find_axis(pass, axis.name);
    if (own == nullptr || own->length != axis.length) return std::nullopt;
    for (const int side : sides) {
      const long_index stride = pass.apparent(own->stride)[side];
      long_index& known = shared.stride[buffer_of(pass, side)];
      if (known != 0 && known != stride) return std::nullopt;
      known = stride;
      if (stride != 0) nearest = std::min(nearest, std::abs(stride));
    }
    shared.moves_filter |= pass.legs[0].form.filtered && own->stride[Operand::filter] != 0;
  }
  shared.group = (run_bytes + nearest - 1) / nearest;
  while (shared.group < axis.length && axis.length % shared.group != 0) ++shared.group;
  return shared.group < axis.length ? std::optional(shared) : std::nullopt;
}

/// The least stride of the axes in a buffer, if all that a pass has of a slice lies within it.
long_index pitch_in(Buffer buffer, Passes passes, const std::vector<SliceAxis>& axes) {
  long_index pitch = size_limit;
  for (const SliceAxis& axis : axes)
    pitch = axis.group > 1 ? 0 : std::min(pitch, axis.stride[buffer]);
  for (const Pass& pass : passes) {
    for (const int side : sides) {
      if (buffer_of(pass, side) != buffer) continue;
      for (const ItemAxis& axis : pass.item_axes) {
        const bool is_inner = std::ranges::count(axes, axis.name, &SliceAxis::name) == 0;
        if (is_inner && pass.apparent(axis.stride)[side] >= pitch) return 0;
      }
      for (const Slot& slot : pass.slots) {
        if (slot.stride[side] >= pitch) return 0;
      }
    }
  }
  return pitch;
}

/// Nothing if that takes too many axes.
std::optional<Batch> sliced_batch(const Pass& pass, const std::vector<SliceAxis>& axes,
                                  const PerBuffer<long_index>& pitch) {
  if (pass.item_axes.size() + axes.size() > wide_batch_axes) return std::nullopt;
  Batch batch = one_item;
  for (std::size_t place = pass.item_axes.size(); place-- > 0;) {
    const ItemAxis& axis = pass.item_axes[place];
    const auto shared = std::ranges::find(axes, axis.name, &SliceAxis::name);
    append_slowest(batch, {shared == axes.end() ? axis.length : shared->group, axis.stride});
  }
  long_index faster = 1;
  for (const SliceAxis& axis : axes) {
    Offsets stride = Offsets{}.plus(axis.group, find_axis(pass, axis.name)->stride);
    for (const int side : sides) {
      if (const long_index bytes = pitch[buffer_of(pass, side)]) stride.at[side] = faster * bytes;
    }
    append_slowest(batch, {axis.length / axis.group, stride});
    faster *= axis.length / axis.group;
  }
  return batch;
}

}  // namespace

double Slicing::slice_bytes() const {
  double most = 0;
  for (const Pass& pass : Passes(passes).first(passes.size() - 1))
    most = std::max(most, pass.bytes_written());
  return most / static_cast<double>(slices);
}

std::optional<Slicing> slice_passes(Passes passes, long_index run_bytes, bool owns_scratch) {
  for (std::size_t i = 0; i < passes.size(); ++i) {
    if (passes[i].is_empty() || (i > 0 && passes[i].source != passes[i - 1].sink))
      return std::nullopt;
  }
  std::vector<SliceAxis> axes;
  for (std::size_t place = passes[0].item_axes.size(); place-- > 0;) {
    const ItemAxis& axis = passes[0].item_axes[place];
    if (const auto shared = shared_axis(passes, axis, run_bytes)) axes.push_back(*shared);
  }
  if (axes.empty()) return std::nullopt;
  // Slices that share a filter follow each other, and so find that in cache too.
  std::stable_partition(axes.begin(), axes.end(),
                        [](const SliceAxis& axis) { return !axis.moves_filter; });

  Slicing slicing{{passes.begin(), passes.end()}, 1, {}};
  for (const SliceAxis& axis : axes) slicing.slices *= axis.length / axis.group;
  for (const Pass& pass : passes) {
    if (owns_scratch && is_scratch(pass.sink))
      slicing.pitch[pass.sink] = pitch_in(pass.sink, passes, axes);
  }
  for (Pass& pass : slicing.passes) {
    const std::optional<Batch> batch = sliced_batch(pass, axes, slicing.pitch);
    if (!batch) return std::nullopt;
    pass.batch = *batch;
  }
  return slicing;
}

}  // namespace tilefft
