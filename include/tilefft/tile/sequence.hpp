// Numbers carried in types, so that they stay constants when passed to a lambda.
#pragma once

#include "tilefft/tile/config.hpp"

namespace tilefft::tile {

template <int Value>
struct number {
  static constexpr int value = Value;
  TILEFFT_INLINE constexpr operator int() const { return Value; }
};

template <int... Values>
struct sequence {
  TILEFFT_INLINE static constexpr int size() { return sizeof...(Values); }
  TILEFFT_INLINE static constexpr int product() { return (1 * ... * Values); }
  TILEFFT_INLINE static constexpr int at(int i) {
    constexpr int values[] = {Values..., 0};
    return values[i];
  }
  TILEFFT_INLINE constexpr int operator[](int i) const { return at(i); }
};

/// A list of compile-time values, such as one `sequence` per dimension. It stores nothing.
template <class... Items>
struct tuple {
  TILEFFT_INLINE static constexpr int size() { return 0; }
};

template <class First, class... Rest>
struct tuple<First, Rest...> {
  TILEFFT_INLINE static constexpr int size() { return 1 + sizeof...(Rest); }

  template <int I>
  TILEFFT_INLINE constexpr auto operator[](number<I> /*position*/) const {
    static_assert(I >= 0 && I < size(), "the position is outside the tuple");
    if constexpr (I == 0) {
      return First{};
    } else {
      return tuple<Rest...>{}[number<I - 1>{}];
    }
  }
};

template <class... Items>
TILEFFT_INLINE constexpr tuple<Items...> make_tuple(Items... /*items*/) {
  return {};
}

namespace detail {

template <int... Low, int... High>
TILEFFT_INLINE constexpr auto join(sequence<Low...> /*low*/, sequence<High...> /*high*/) {
  return sequence<Low..., (int{sizeof...(Low)} + High)...>{};
}

TILEFFT_CALLS_ARGUMENT
template <class Body, int... I>
TILEFFT_INLINE constexpr void call_with_each(sequence<I...> /*indices*/, Body& body) {
  (body(number<I>{}), ...);
}

}  // namespace detail

/// The sequence 0, 1, ..., Count - 1.
template <int Count>
TILEFFT_INLINE constexpr auto make_index_sequence() {
  if constexpr (Count == 0) {
    return sequence<>{};
  } else if constexpr (Count == 1) {
    return sequence<0>{};
  } else {
    return detail::join(make_index_sequence<Count / 2>(), make_index_sequence<Count - Count / 2>());
  }
}

/// Calls `body(number<0>{})` to `body(number<Count - 1>{})`. Each call is an instantiation, so
/// prefer a TILEFFT_UNROLL loop wherever the index need not be a constant expression.
template <int Count, class Body>
TILEFFT_INLINE constexpr void static_for(Body&& body) {
  detail::call_with_each(make_index_sequence<Count>(), body);
}

}  // namespace tilefft::tile
