// A staged side moves a group's lines between global and shared memory in the order of global
// memory, so that short lines fill whole cache lines. Its tile is one flat run of all their values.
#pragma once

#include "gpu/kernels/line_group.hpp"

namespace tilefft::kernels {

/// The run of the group's source or sink, `Count` values to a line, dealt round the threads.
template <class Group, int Side, int Count>
struct FlatRun {
  using Site = typename Group::Site;
  using Place = typename Group::Place;

  static constexpr Staging staging =
      Side == Operand::source ? Site::kernel.load : Site::kernel.store;
  static constexpr int size = Group::lines * Count;
  static constexpr int threads = Group::FirstFft::thread_count;
  static constexpr int per_thread = (size + threads - 1) / threads;
  using Distribution = tile::tile_distribution<tile::encoding{.h_lengths = {{per_thread, threads}},
                                                              .p_majors = {{1}},
                                                              .p_minors = {{1}},
                                                              .y_majors = {1},
                                                              .y_minors = {0}}>;

  TILEFFT_INLINE static constexpr bool contains(int i) {
    return per_thread * threads == size || i < size;
  }

  /// The (line, index) of value `i`, or of the last value if there is none.
  TILEFFT_INLINE static constexpr tile::multi_index<2> point(int i) {
    return staged_place(contains(i) ? i : size - 1, Count, staging.interleave);
  }

  /// Where value `i` lies in shared memory. Lines that are packed there need no division.
  TILEFFT_INLINE static constexpr int shared_offset(int i) {
    constexpr tile::shared_layout layout = staging.layout;
    if (staging.interleave > 1 || layout.period != 0 || layout.strides[1] != 1)
      return layout.offset(point(i));
    return i + point(i)[0] * (layout.strides[0] - Count);
  }

  /// `value` is value `i`, of the line at `place`. Lines that pass through registers in the order
  /// of their butterflies get their twiddles there, for less.
  template <class Complex>
  TILEFFT_INLINE static Complex twiddled(const Group& group, int i, const Place& place,
                                         const Complex& value) {
    constexpr bool is_source = Side == Operand::source;
    constexpr LineSide side = is_source ? Site::kernel.form.source : Site::kernel.form.sink;
    if constexpr (Group::method == Method::rader && side.is_twiddled()) {
      constexpr long_index roots_at = Site::kernel.form.side_roots_at(is_source);
      constexpr RootTable table = side.roots;
      const long_index start = place[Operand::start];
      const int k = point(i)[1];
      return value * root_from(table, group.fold_roots() + roots_at,
                               table.range >> 31 == 0 ? static_cast<int>(start) * k : start * k);
    } else {
      return value;
    }
  }

  /// The place of the line that value `i` belongs to. `first` is that of line 0.
  TILEFFT_INLINE static Place place(const Group& group, int i, Place first) {
    constexpr LineSide side =
        Side == Operand::source ? Site::kernel.form.source : Site::kernel.form.sink;
    const auto x = point(i);
    if constexpr (staging.dense) {
      constexpr long_index line_bytes = side.arc.count() * side.element_bytes();
      constexpr int value_bytes = side.element_bytes() * (side.packing == Packing::pairs ? 2 : 1);
      // Spelled so that the index cancels from the value's address.
      first.at[Side] += line_bytes == Count * value_bytes ? (long_index{i} - x[1]) * value_bytes
                                                          : x[0] * line_bytes;
      return first;
    } else {
      return Group::shares_offsets ? group.shared_places()[x[0]] : first;
    }
  }
};

}  // namespace tilefft::kernels
