// Unrolled loops over a thread's elements by distributed index. They run in the order of the
// tile's dimensions, which is the buffer's order only if the Ys are listed that way.
#pragma once

#include "tilefft/tile/sequence.hpp"

namespace tilefft::tile {
namespace detail {

TILEFFT_CALLS_ARGUMENT
template <int... Chosen, class Function>
TILEFFT_INLINE constexpr void sweep_factors(sequence<Chosen...> index, sequence<> /*rest*/,
                                            Function& visit) {
  visit(index);
}

template <int... Chosen, int Length, int... Rest, class Function>
TILEFFT_INLINE constexpr void sweep_factors(sequence<Chosen...> /*index*/,
                                            sequence<Length, Rest...> /*rest*/, Function& visit) {
  static_for<Length>([&](auto i) {
    sweep_factors(sequence<Chosen..., decltype(i)::value>{}, sequence<Rest...>{}, visit);
  });
}

TILEFFT_CALLS_ARGUMENT
template <class... Chosen, class Function>
TILEFFT_INLINE constexpr void sweep_spans(tuple<Chosen...> indices, tuple<> /*rest*/,
                                          Function& visit) {
  visit(indices);
}

template <class... Chosen, class Span, class... Rest, class Function>
TILEFFT_INLINE constexpr void sweep_spans(tuple<Chosen...> /*indices*/,
                                          tuple<Span, Rest...> /*rest*/, Function& visit) {
  const auto descend = [&](auto index) {
    sweep_spans(tuple<Chosen..., decltype(index)>{}, tuple<Rest...>{}, visit);
  };
  sweep_factors(sequence<>{}, Span{}, descend);
}

}  // namespace detail

/// Calls `visit(index)` for each point of a span, last factor fastest. An empty span has one.
template <int... Lengths, class Function>
TILEFFT_INLINE constexpr void sweep_tile_span(sequence<Lengths...> span, Function&& visit) {
  detail::sweep_factors(sequence<>{}, span, visit);
}

/// Calls `visit(indices)` for each of the thread's elements, the first dimension outermost.
template <class Tile, class Function>
TILEFFT_INLINE constexpr void sweep_tile(Function&& visit) {
  detail::sweep_spans(tuple<>{}, Tile::get_distributed_spans(), visit);
}

template <class Tile, class Function>
TILEFFT_INLINE constexpr void sweep_tile(const Tile& /*tile*/, Function&& visit) {
  detail::sweep_spans(tuple<>{}, Tile::get_distributed_spans(), visit);
}

}  // namespace tilefft::tile
