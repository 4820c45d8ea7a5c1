// One thread's share of a tile. No member communicates or synchronises.
// The letters X, Y and D are defined in encoding.hpp.
#pragma once

#include "tilefft/tile/distribution.hpp"
#include "tilefft/tile/thread_block.hpp"

namespace tilefft::tile {

template <class Data, class Distribution>
struct static_distributed_tensor {
  using DataType = detail::remove_cvref_t<Data>;
  using StaticTileDistribution = detail::remove_cvref_t<Distribution>;
  using ThreadTensorDesc = decltype(StaticTileDistribution::get_ys_to_d_descriptor());

  static constexpr int kThreadElementSpaceSize = StaticTileDistribution::register_count;

  /// Indexed by D.
  thread_buffer<DataType, kThreadElementSpaceSize> thread_buf_;

  TILEFFT_INLINE static constexpr int get_num_of_dimension() {
    return StaticTileDistribution::rank;
  }
  /// The lengths of the whole tile, not of this thread's share.
  TILEFFT_INLINE static constexpr auto get_lengths() {
    return StaticTileDistribution::get_lengths();
  }
  TILEFFT_INLINE static constexpr StaticTileDistribution get_tile_distribution() { return {}; }
  TILEFFT_INLINE static constexpr auto get_distributed_spans() {
    return StaticTileDistribution::get_distributed_spans();
  }
  TILEFFT_INLINE static constexpr int get_thread_buffer_size() { return kThreadElementSpaceSize; }

  TILEFFT_INLINE constexpr const auto& get_thread_buffer() const { return thread_buf_; }
  TILEFFT_INLINE constexpr auto& get_thread_buffer() { return thread_buf_; }

  TILEFFT_INLINE constexpr void initialize(const DataType& value) {
    TILEFFT_UNROLL
    for (int d = 0; d < kThreadElementSpaceSize; ++d) thread_buf_[d] = value;
  }

  template <class... Indices>
  TILEFFT_INLINE constexpr const DataType& operator[](tuple<Indices...> indices) const {
    return thread_buf_[StaticTileDistribution::register_of(indices)];
  }

  template <class... Indices>
  TILEFFT_INLINE constexpr DataType& operator()(tuple<Indices...> indices) {
    return thread_buf_[StaticTileDistribution::register_of(indices)];
  }

  /// A row-major copy of a box of Y space.
  template <int... Origins, int... Lengths>
  TILEFFT_INLINE constexpr auto get_y_sliced_thread_data(sequence<Origins...> origins,
                                                         sequence<Lengths...> lengths) const {
    constexpr int size = sequence<Lengths...>::product();
    thread_buffer<DataType, size> slice{};
    TILEFFT_UNROLL
    for (int i = 0; i < size; ++i) slice[i] = thread_buf_[register_in_slice(origins, lengths, i)];
    return slice;
  }

  template <int... Origins, int... Lengths, int Size>
  TILEFFT_INLINE constexpr void set_y_sliced_thread_data(
      sequence<Origins...> origins, sequence<Lengths...> lengths,
      const thread_buffer<DataType, Size>& slice) {
    static_assert(Size == sequence<Lengths...>::product(),
                  "the buffer must have as many elements as the slice");
    TILEFFT_UNROLL
    for (int i = 0; i < Size; ++i) thread_buf_[register_in_slice(origins, lengths, i)] = slice[i];
  }

 private:
  template <class Origins, class Lengths>
  TILEFFT_INLINE static constexpr int register_in_slice(Origins /*origins*/, Lengths /*lengths*/,
                                                        int position) {
    constexpr int count = ThreadTensorDesc::get_num_of_dimension();
    static_assert(Origins::size() == count && Lengths::size() == count,
                  "a slice takes one origin and one length per Y");
    multi_index<count + 1> y{};
    static_for<count>([&](auto from_last) {
      constexpr int i = count - 1 - decltype(from_last)::value;
      constexpr int origin = Origins::at(i);
      constexpr int length = Lengths::at(i);
      static_assert(
          origin >= 0 && length > 0 && origin + length <= ThreadTensorDesc::get_lengths()[i],
          "a slice is out of range: origin + length must not pass the length of its Y");
      y[i] = origin + position % length;
      position /= length;
    });
    return ThreadTensorDesc::calculate_offset(y);
  }
};

/// A tile of zeros.
template <class Data, class Distribution>
TILEFFT_INLINE constexpr auto make_static_distributed_tensor(const Distribution& /*distribution*/) {
  return static_distributed_tensor<detail::remove_cvref_t<Data>, Distribution>{};
}

template <class Data, class Distribution>
TILEFFT_INLINE constexpr auto make_static_distributed_tensor(
    const Distribution& /*distribution*/,
    const thread_buffer<detail::remove_cvref_t<Data>, Distribution::register_count>& buffer) {
  return static_distributed_tensor<detail::remove_cvref_t<Data>, Distribution>{buffer};
}

/// The X coordinates of register `d` in the thread whose register 0 is at `origin`.
template <class Distribution>
TILEFFT_INLINE constexpr auto coordinates_of_register(multi_index<Distribution::rank> origin,
                                                      int d) {
  const auto offset = Distribution::register_offset(d);
  TILEFFT_UNROLL
  for (int axis = 0; axis < Distribution::rank; ++axis) origin[axis] += offset[axis];
  return origin;
}

/// The X coordinates that `indices` stand for in the calling thread.
template <thread_block Block, class Distribution, class... Indices>
TILEFFT_INLINE constexpr auto get_x_indices_from_distributed_indices(
    const Block& block, const Distribution& /*distribution*/, tuple<Indices...> indices) {
  const int thread = detail::thread_among<Distribution::thread_count>(block);
  return coordinates_of_register<Distribution>(Distribution::calculate_index(thread),
                                               Distribution::register_of(indices));
}

/// The tile whose element x is `value_at(x)`. Spare threads call nothing and hold zeros.
template <class Data, class Distribution, thread_block Block, class Function>
TILEFFT_INLINE auto generate_tile(const Block& block, const Function& value_at) {
  static_distributed_tensor<Data, Distribution> tile{};
  if (detail::thread_among<Distribution::thread_count>(block) < Distribution::thread_count) {
    const auto origin = Distribution::calculate_index(block.thread());
    TILEFFT_UNROLL
    for (int d = 0; d < Distribution::register_count; ++d) {
      tile.thread_buf_[d] = value_at(coordinates_of_register<Distribution>(origin, d));
    }
  }
  return tile;
}

/// Calls `update(x, value)`, which may change the value, for each of the thread's elements.
template <thread_block Block, class Tile, class Function>
TILEFFT_INLINE void update_tile(const Block& block, Tile& tile, const Function& update) {
  using distribution = typename Tile::StaticTileDistribution;
  if (detail::thread_among<distribution::thread_count>(block) >= distribution::thread_count) return;
  const auto origin = distribution::calculate_index(block.thread());
  TILEFFT_UNROLL
  for (int d = 0; d < distribution::register_count; ++d) {
    update(coordinates_of_register<distribution>(origin, d), tile.thread_buf_[d]);
  }
}

/// Calls `visit(x, value)` once for each element of the tile, in the first replica that holds it.
template <thread_block Block, class Data, class Distribution, class Function>
TILEFFT_INLINE void visit_tile(const Block& block,
                               const static_distributed_tensor<Data, Distribution>& tile,
                               const Function& visit) {
  using distribution = detail::remove_cvref_t<Distribution>;
  const int thread = detail::thread_among<distribution::thread_count>(block);
  if (thread >= distribution::thread_count || !distribution::is_first_replica(thread)) return;
  const auto origin = distribution::calculate_index(thread);
  TILEFFT_UNROLL
  for (int d = 0; d < distribution::register_count; ++d) {
    visit(coordinates_of_register<distribution>(origin, d), tile.thread_buf_[d]);
  }
}

}  // namespace tilefft::tile
