// Moves a tile from one distribution to another: within registers where no element changes
// thread, and otherwise through shared memory.
#pragma once

#include "tilefft/tile/shared_layout.hpp"
#include "tilefft/tile/static_distributed_tensor.hpp"

namespace tilefft::tile {
namespace detail {

TILEFFT_INLINE constexpr bool same_place(const digit_list& a, int i, const digit_list& b, int j) {
  for (int axis = 0; axis < max_dimensions; ++axis) {
    if (coordinate_of(a, i, axis) != coordinate_of(b, j, axis)) return false;
  }
  return true;
}

/// The register of `from` that lies where register `d` of `to` does, or -1.
TILEFFT_INLINE constexpr int matching_register(const digit_list& from, const digit_list& to,
                                               int d) {
  int match = 0;
  for (int i = 0; i < from.size; ++i) {
    const int value = coordinate_of(to, d, from[i].axis) / from[i].stride % from[i].length;
    match = match * from[i].length + value;
  }
  return same_place(from, match, to, d) ? match : -1;
}

template <class From, class To>
TILEFFT_INLINE constexpr bool stays_in_thread() {
  constexpr digit_list from_threads = From::threads;
  constexpr digit_list to_threads = To::threads;
  constexpr digit_list from_registers = From::registers;
  constexpr digit_list to_registers = To::registers;
  bool stays = To::thread_count <= From::thread_count;
  for (int d = 0; stays && d < To::register_count; ++d) {
    stays = matching_register(from_registers, to_registers, d) >= 0;
  }
  // A thread's place is linear in its digits, so two places can first differ only where a digit
  // of either distribution first changes.
  for (int i = 0; stays && i < from_threads.size + to_threads.size; ++i) {
    const int thread = i < from_threads.size ? count_of(from_threads, i + 1)
                                             : count_of(to_threads, i - from_threads.size + 1);
    stays = thread >= To::thread_count || same_place(from_threads, thread, to_threads, thread);
  }
  return stays;
}

/// Calls `access(d, offset)` with the place in shared memory of each of the thread's registers.
template <class Distribution, shared_layout Layout, class Access>
TILEFFT_INLINE void for_each_slot(int thread, const Access& access) {
  constexpr shared_layout layout = Layout;
  constexpr bool additive = is_additive(Layout, Distribution::code);
  const auto origin = Distribution::calculate_index(thread);
  const int base = layout.offset(origin);
  TILEFFT_UNROLL
  for (int d = 0; d < Distribution::register_count; ++d) {
    if constexpr (additive) {
      access(d, base + layout.offset(Distribution::register_offset(d)));
    } else {
      access(d, layout.offset(coordinates_of_register<Distribution>(origin, d)));
    }
  }
}

}  // namespace detail

/// Whether some thread of `To` needs an element that it does not hold at that place in `From`.
template <class From, class To>
inline constexpr bool crosses_threads = !detail::stays_in_thread<From, To>();

/// The elements of shared memory that `redistribute` needs.
template <class From, class To, shared_layout Layout = packed_layout(From::code)>
inline constexpr int redistribute_shared_size = crosses_threads<From, To>
                                                    ? span_of(Layout, From::code)
                                                    : 0;

/// Copies `in` to `out` within each thread, reordering registers and converting the elements.
template <class Out, class In>
TILEFFT_INLINE constexpr void shuffle_tile(Out& out, const In& in) {
  using from = typename In::StaticTileDistribution;
  using to = typename Out::StaticTileDistribution;
  static_assert(detail::is_same<decltype(In::get_lengths()), decltype(Out::get_lengths())>,
                "shuffle_tile needs tiles of equal lengths");
  static_assert(!crosses_threads<from, to>,
                "shuffle_tile never crosses threads, and these distributions give some element to "
                "different threads; use redistribute");
  static_for<to::register_count>([&](auto d) {
    constexpr int source =
        detail::matching_register(from::registers, to::registers, decltype(d)::value);
    out.thread_buf_[d] = static_cast<typename Out::DataType>(in.thread_buf_[source]);
  });
}

/// Writes the tile to shared memory. No barrier.
template <shared_layout Layout, thread_block Block, class Tile>
TILEFFT_INLINE void store_shared(const Block& block, typename Tile::DataType* shared,
                                 const Tile& tile) {
  using distribution = typename Tile::StaticTileDistribution;
  static_assert(keeps_apart(Layout, distribution::code),
                "shared_layout: elements would overwrite each other; make each stride larger than "
                "all that the smaller ones reach, as packed_layout does");
  const int thread = detail::thread_among<distribution::thread_count>(block);
  if (thread >= distribution::thread_count || !distribution::is_first_replica(thread)) return;
  detail::for_each_slot<distribution, Layout>(
      thread, [&](int d, int offset) { shared[offset] = tile.thread_buf_[d]; });
}

/// Reads a tile from shared memory. No barrier.
template <class Distribution, shared_layout Layout, thread_block Block, class T>
TILEFFT_INLINE auto load_shared(const Block& block, const T* shared) {
  static_distributed_tensor<T, Distribution> tile{};
  if (detail::thread_among<Distribution::thread_count>(block) < Distribution::thread_count) {
    detail::for_each_slot<Distribution, Layout>(
        block.thread(), [&](int d, int offset) { tile.thread_buf_[d] = shared[offset]; });
  }
  return tile;
}

/// The same tile in distribution `To`. Every thread of the block must call it, spare ones too.
///
/// If no element changes thread there is no barrier, and `shared` is unused. Otherwise there are
/// two: one before writing `shared`, so that earlier reads of it need no barrier of their own,
/// and one before reading it. Other threads may still be reading it on return.
template <class To, shared_layout Layout, thread_block Block, class Tile>
TILEFFT_INLINE auto redistribute([[maybe_unused]] const Block& block, const Tile& tile,
                                 [[maybe_unused]] typename Tile::DataType* shared) {
  static_assert(detail::is_same<decltype(Tile::get_lengths()), decltype(To::get_lengths())>,
                "redistribute needs distributions of equal lengths");
  if constexpr (crosses_threads<typename Tile::StaticTileDistribution, To>) {
    block.sync();
    store_shared<Layout>(block, shared, tile);
    block.sync();
    return load_shared<To, Layout>(block, shared);
  } else {
    detail::thread_among<To::thread_count>(block);
    static_distributed_tensor<typename Tile::DataType, To> result{};
    shuffle_tile(result, tile);
    return result;
  }
}

/// The same, with the tile packed row-major in `shared`.
template <class To, thread_block Block, class Tile>
TILEFFT_INLINE auto redistribute(const Block& block, const Tile& tile,
                                 typename Tile::DataType* shared) {
  return redistribute<To, packed_layout(To::code)>(block, tile, shared);
}

}  // namespace tilefft::tile
