// Places a tile on strided memory. Bounds are real: outside the view a load gives zero and a
// store is dropped, which is all that padding and cropping need. For any other way to memory, such
// as one that converts or gathers, a window can move each element itself.
#pragma once

#include "tilefft/tile/static_distributed_tensor.hpp"

namespace tilefft::tile {

inline constexpr int no_unit_axis = -1;

/// An array in memory. Strides count elements and may have any sign. If `UnitAxis` names an axis,
/// its stride is taken to be 1, and runs of registers along it move as vectors.
template <class T, int Rank, int UnitAxis = no_unit_axis>
struct tensor_view {
  static_assert(UnitAxis >= no_unit_axis && UnitAxis < Rank,
                "tensor_view: UnitAxis names no axis; count from 0 to Rank - 1, or leave it out");

  using element = detail::remove_cvref_t<T>;
  static constexpr int rank = Rank;
  static constexpr int unit_axis = UnitAxis;

  T* data;
  long_multi_index<Rank> lengths;
  long_multi_index<Rank> strides;

  TILEFFT_INLINE constexpr bool contains(const long_multi_index<Rank>& at) const {
    bool inside = true;
    TILEFFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      inside = inside && at[axis] >= 0 && at[axis] < lengths[axis];
    }
    return inside;
  }

  TILEFFT_INLINE constexpr T* address(const long_multi_index<Rank>& at) const {
    long_index offset = 0;
    TILEFFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      offset += axis == UnitAxis ? at[axis] : at[axis] * strides[axis];
    }
    return data + offset;
  }
};

/// Pairs element x of a tile with `view[origin + x]`.
template <class View, class Distribution>
struct tile_window {
  View view;
  long_multi_index<View::rank> origin;

  TILEFFT_INLINE constexpr void move(const long_multi_index<View::rank>& step) {
    TILEFFT_UNROLL
    for (int axis = 0; axis < View::rank; ++axis) origin[axis] += step[axis];
  }
};

template <class View, int... Lengths, class Distribution>
TILEFFT_INLINE constexpr tile_window<View, Distribution> make_tile_window(
    const View& view, sequence<Lengths...> /*lengths*/, const long_multi_index<View::rank>& origin,
    const Distribution& /*distribution*/) {
  static_assert(View::rank == Distribution::rank, "the view and the tile must have the same rank");
  static_assert(detail::is_same<sequence<Lengths...>, decltype(Distribution::get_lengths())>,
                "the window's lengths must be those of the distribution");
  return {view, origin};
}

namespace detail {

/// `width` registers, `step` apart in D, that are neighbours in memory.
struct register_run {
  int width = 1;
  int step = 1;
};

/// The longest run that fills a power of two of at most 16 bytes.
TILEFFT_INLINE constexpr register_run longest_run(const digit_list& registers, int unit_axis,
                                                  int element_bytes) {
  if (16 % element_bytes != 0) return {};
  for (int i = 0; i < registers.size; ++i) {
    if (registers[i].axis == unit_axis && registers[i].stride == 1) {
      return {gcd(registers[i].length, 16 / element_bytes), count_of(registers, i + 1)};
    }
  }
  return {};
}

template <class T, int Width>
struct alignas(sizeof(T) * Width) aligned_vector {
  T items[Width];
};

/// Hands each run of the thread's registers to `whole(d, step, vector)` if it is inside the view
/// and aligned, and otherwise each of its elements that is inside to `single(d, address)`.
template <class View, class Distribution, class Whole, class Single>
TILEFFT_INLINE void for_each_access(int thread, const tile_window<View, Distribution>& window,
                                    [[maybe_unused]] const Whole& whole, const Single& single) {
  using element = typename View::element;
  constexpr register_run run =
      longest_run(Distribution::registers, View::unit_axis, sizeof(element));
  const auto thread_origin = Distribution::calculate_index(thread);
  const auto locate = [&](int d) {
    const auto x = coordinates_of_register<Distribution>(thread_origin, d);
    auto at = window.origin;
    TILEFFT_UNROLL
    for (int axis = 0; axis < View::rank; ++axis) at[axis] += x[axis];
    return at;
  };

  TILEFFT_UNROLL
  for (int d = 0; d < Distribution::register_count; ++d) {
    if (d / run.step % run.width != 0) continue;
    if constexpr (run.width > 1) {
      using vector = aligned_vector<element, run.width>;
      if (window.view.contains(locate(d)) &&
          window.view.contains(locate(d + (run.width - 1) * run.step))) {
        auto* first = const_cast<element*>(window.view.address(locate(d)));
        if (reinterpret_cast<unsigned long long>(first) % sizeof(vector) == 0) {
          whole(d, run.step, *reinterpret_cast<vector*>(first));
          continue;
        }
      }
    }
    TILEFFT_UNROLL
    for (int i = 0; i < run.width; ++i) {
      const auto at = locate(d + i * run.step);
      if (window.view.contains(at)) single(d + i * run.step, window.view.address(at));
    }
  }
}

}  // namespace detail

/// Spare threads read nothing and hold zeros. No barrier.
template <thread_block Block, class View, class Distribution>
TILEFFT_INLINE auto load_tile(const Block& block, const tile_window<View, Distribution>& window) {
  using element = typename View::element;
  static_distributed_tensor<element, Distribution> tile{};
  const int thread = detail::thread_among<Distribution::thread_count>(block);
  if (thread >= Distribution::thread_count) return tile;
  detail::for_each_access(
      thread, window,
      [&]<int Width>(int d, int step, const detail::aligned_vector<element, Width>& memory) {
        const auto vector = memory;
        TILEFFT_UNROLL
        for (int i = 0; i < Width; ++i) tile.thread_buf_[d + i * step] = vector.items[i];
      },
      [&](int d, const element* address) { tile.thread_buf_[d] = *address; });
  return tile;
}

/// Only the first replica stores. No barrier.
template <thread_block Block, class View, class Distribution, class Tile>
TILEFFT_INLINE void store_tile(const Block& block, const tile_window<View, Distribution>& window,
                               const Tile& tile) {
  using element = typename View::element;
  static_assert(detail::is_same<element, typename Tile::DataType>,
                "store_tile needs equal element types; convert with shuffle_tile first");
  static_assert(detail::is_same<Distribution, typename Tile::StaticTileDistribution>,
                "the window and the tile must have the same distribution");
  static_assert(!detail::is_same<decltype(window.view.address(window.origin)), const element*>,
                "store_tile cannot write a view of const elements; make the view without const");
  const int thread = detail::thread_among<Distribution::thread_count>(block);
  if (thread >= Distribution::thread_count || !Distribution::is_first_replica(thread)) return;
  detail::for_each_access(
      thread, window,
      [&]<int Width>(int d, int step, detail::aligned_vector<element, Width>& memory) {
        detail::aligned_vector<element, Width> vector;
        TILEFFT_UNROLL
        for (int i = 0; i < Width; ++i) vector.items[i] = tile.thread_buf_[d + i * step];
        memory = vector;
      },
      [&](int d, element* address) { *address = tile.thread_buf_[d]; });
}

/// A window that moves elements itself, by their coordinates x in a tile of its `distribution`.
template <class Window>
concept element_window = requires {
  typename Window::distribution;
};

// These two spell out their loops: through a lambda, nvcc would refuse a window whose members are
// only `__device__`.

/// The tile whose element x is `window.load(x)`.
TILEFFT_CALLS_ARGUMENT
template <thread_block Block, element_window Window>
TILEFFT_INLINE auto load_tile(const Block& block, const Window& window) {
  using distribution = typename Window::distribution;
  static_distributed_tensor<decltype(window.load(multi_index<distribution::rank>{})), distribution>
      tile{};
  if (detail::thread_among<distribution::thread_count>(block) < distribution::thread_count) {
    const auto origin = distribution::calculate_index(block.thread());
    TILEFFT_UNROLL
    for (int d = 0; d < distribution::register_count; ++d)
      tile.thread_buf_[d] = window.load(coordinates_of_register<distribution>(origin, d));
  }
  return tile;
}

/// Calls `window.store(x, value)` once for each element. If the window has `prepare(x, value)`,
/// which may change the value, a thread first calls that for all of its elements: the compiler
/// could not itself move the loads of one element's steps ahead of another's store.
TILEFFT_CALLS_ARGUMENT
template <thread_block Block, element_window Window, class Tile>
TILEFFT_INLINE void store_tile(const Block& block, const Window& window, Tile tile) {
  using distribution = typename Window::distribution;
  static_assert(detail::is_same<distribution, typename Tile::StaticTileDistribution>,
                "the window and the tile must have the same distribution");
  const int thread = detail::thread_among<distribution::thread_count>(block);
  if (thread >= distribution::thread_count || !distribution::is_first_replica(thread)) return;
  const auto origin = distribution::calculate_index(thread);
  if constexpr (requires { window.prepare(origin, tile.thread_buf_[0]); }) {
    TILEFFT_UNROLL
    for (int d = 0; d < distribution::register_count; ++d)
      window.prepare(coordinates_of_register<distribution>(origin, d), tile.thread_buf_[d]);
  }
  TILEFFT_UNROLL
  for (int d = 0; d < distribution::register_count; ++d)
    window.store(coordinates_of_register<distribution>(origin, d), tile.thread_buf_[d]);
}

}  // namespace tilefft::tile
