// Fixed-size containers that work in device code and as template arguments.
#pragma once

#include "tilefft/tile/config.hpp"

namespace tilefft::tile {

/// One thread's elements. They stay in registers as long as every index is a constant.
template <class T, int Size>
struct thread_buffer {
  T data[Size];

  TILEFFT_INLINE static constexpr int size() { return Size; }
  TILEFFT_INLINE constexpr const T& operator[](int i) const { return data[i]; }
  TILEFFT_INLINE constexpr T& operator[](int i) { return data[i]; }
  TILEFFT_INLINE constexpr T& operator()(int i) { return data[i]; }
};

/// A point of a tile.
template <int Rank>
using multi_index = thread_buffer<int, Rank>;

/// A point, a shape or the strides of an array in memory.
template <int Rank>
using long_multi_index = thread_buffer<long_index, Rank>;

/// Up to `Capacity` items, written as `{1, 2, 3}`.
template <class T, int Capacity>
struct list {
  T items[Capacity]{};
  int size = 0;

  constexpr list() = default;
  TILEFFT_INLINE constexpr list(std::initializer_list<T> values) {
    for (const T& value : values) push_back(value);
  }
  /// nvcc spells a template argument member by member when it regenerates the host code.
  TILEFFT_INLINE constexpr list(const T (&values)[Capacity], int count) {
    for (int i = 0; i < count; ++i) push_back(values[i]);
  }

  TILEFFT_INLINE constexpr void push_back(const T& value) { items[size++] = value; }
  TILEFFT_INLINE constexpr const T& operator[](int i) const { return items[i]; }
  TILEFFT_INLINE constexpr T& operator[](int i) { return items[i]; }
  TILEFFT_INLINE constexpr const T* begin() const { return items; }
  TILEFFT_INLINE constexpr const T* end() const { return items + size; }

  TILEFFT_INLINE constexpr bool operator==(const list& other) const {
    bool equal = size == other.size;
    for (int i = 0; equal && i < size; ++i) equal = items[i] == other.items[i];
    return equal;
  }
};

}  // namespace tilefft::tile
