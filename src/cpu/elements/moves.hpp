// Moves elements whose strides keep them from being copied as rows. They are only bytes here.
#pragma once

#include "cpu/elements/simd.hpp"

namespace tilefft::cpu_backend {

template <class Target, int Bytes>
[[gnu::flatten]] void move_each(const Grid& from_grid, const Grid& to_grid, Extent extent) {
  const Grid from = from_grid;
  const Grid to = to_grid;
  for (std::int64_t row = 0; row < extent.rows; ++row) {
    const char* in = from.at(row, 0);
    char* out = to.at(row, 0);
    std::int64_t left = extent.columns;
    for (; left >= 4; left -= 4, in += 4 * from.column, out += 4 * to.column) {
      TILEFFT_UNROLL
      for (int i = 0; i < 4; ++i) std::memcpy(out + i * to.column, in + i * from.column, Bytes);
    }
    for (; left > 0; --left, in += from.column, out += to.column) std::memcpy(out, in, Bytes);
  }
}

/// Transposes in squares of 16 bytes a side, `Squares` of them in a vector. Loads put the squares
/// side by side, so no shuffle crosses from one to another.
template <class Target, int Bytes, int Squares>
struct Transposer {
  using Number = std::conditional_t<Bytes == 4, float, double>;
  static constexpr int side = 16 / Bytes;
  static constexpr int height = side * Squares;
  using Piece = Simd<Target, Number, 16 / sizeof(Number)>;
  using V = Simd<Target, Number, Squares * Piece::count>;
  using Lanes = typename V::Lanes;

  static Lanes load(const char* at, [[maybe_unused]] std::ptrdiff_t stride) {
    if constexpr (Squares == 1) {
      return V::load(at);
    } else {
      using Half = Transposer<Target, Bytes, Squares / 2>;
      return V::shuffle(Half::load(at, stride), Half::load(at + Squares / 2 * stride, stride),
                        [](int i) { return i; });
    }
  }

  /// Of `height` rows and `side` columns. Column c becomes `tile[c]`.
  static void read(const char* at, std::ptrdiff_t stride, Lanes (&tile)[side]) {
    TILEFFT_UNROLL
    for (int i = 0; i < side; ++i) tile[i] = load(at + i * stride, side * stride);
    tile::static_for<tile::detail::log2_of(side)>([&](auto) {
      Lanes next[side];
      TILEFFT_UNROLL
      for (int i = 0; i < side / 2; ++i) {
        constexpr auto low = [](int l) {
          return l / side * side + l % side / 2 + l % 2 * V::count;
        };
        next[2 * i] = V::shuffle(tile[i], tile[i + side / 2], low);
        next[2 * i + 1] = V::shuffle(tile[i], tile[i + side / 2],
                                     [](int l) { return decltype(low){}(l) + side / 2; });
      }
      TILEFFT_UNROLL
      for (int i = 0; i < side; ++i) tile[i] = next[i];
    });
  }

  /// It takes `Run` squares side by side at a time. The inner loop follows the shorter side, whose
  /// cache lines are then finished while they are near.
  template <int Run>
  static void run(Rows from, Rows to, Extent extent) {
    constexpr int width = Run * side;
    const auto move = [&](std::int64_t down, std::int64_t across) {
      const std::int64_t row = down < extent.rows - height ? down : extent.rows - height;
      const std::int64_t column = across < extent.columns - width ? across : extent.columns - width;
      const char* const in = opaque(from[row] + column * Bytes);
      char* out = opaque(to[column] + row * Bytes);
      tile::static_for<Run>([&](int square) {
        Lanes tile[side];
        read(in + 16 * square, from.stride, tile);
        TILEFFT_UNROLL
        for (int i = 0; i < side; ++i, out += to.stride) put(out, tile[i]);
      });
    };
    if (extent.rows > extent.columns) {
      for (std::int64_t down = 0; down < extent.rows; down += height) {
        for (std::int64_t across = 0; across < extent.columns; across += width) move(down, across);
      }
    } else {
      for (std::int64_t across = 0; across < extent.columns; across += width) {
        for (std::int64_t down = 0; down < extent.rows; down += height) move(down, across);
      }
    }
  }

  /// Of at least one square, with the largest blocks that the extent fills.
  static void run_fitted(Rows from, Rows to, Extent extent) {
    if constexpr (Squares > 1) {
      if (extent.rows < height)
        return Transposer<Target, Bytes, Squares / 2>::run_fitted(from, to, extent);
    }
    constexpr int many = Bytes == 4 ? 2 : 4;
    extent.columns >= 2 * many* side || extent.columns == many* side ? run<many>(from, to, extent)
                                                                     : run<1>(from, to, extent);
  }
};

/// Between a few long rows and one run that has an element of each in turn.
template <class Target, int Bytes, int Count>
struct Weaver {
  using Number = std::conditional_t<Bytes == 4, float, double>;
  using V = Simd<Target, Number, Target::bytes / sizeof(Number)>;
  static constexpr int parts = Bytes / sizeof(Number);
  static constexpr int width = V::count / parts;

  /// Where in the `Count` vectors that come in a lane of those that go out is found.
  static constexpr int source_of(bool weaves, int vector, int lane) {
    if (!weaves) return (lane / parts * Count + vector) * parts + lane % parts;
    const int element = (vector * V::count + lane) / parts;
    return element % Count * V::count + element / Count * parts + lane % parts;
  }

  template <bool Weaves, int Vector, int Last = Count - 1>
  static typename V::Lanes gathered(const typename V::Lanes (&in)[Count]) {
    constexpr auto source = [](int lane) {
      const int at = source_of(Weaves, Vector, lane);
      if (at / V::count == Last) return V::count + at % V::count;
      return Last == 1 ? at % V::count : lane;
    };
    if constexpr (Last == 1) {
      return V::shuffle(in[0], in[1], source);
    } else {
      return V::shuffle(gathered<Weaves, Vector, Last - 1>(in), in[Last], source);
    }
  }

  /// Each row has `length` elements, which fill at least a vector.
  template <bool Weaves>
  static void run(Rows rows, char* woven, std::int64_t length) {
    for (std::int64_t next = 0; next < length; next += width) {
      const std::ptrdiff_t at = (next < length - width ? next : length - width) * Bytes;
      const auto in_row = [&](int i) { return rows[i] + at; };
      const auto in_run = [&](int i) { return woven + Count * at + i * Target::bytes; };
      typename V::Lanes in[Count];
      tile::static_for<Count>([&](int i) { in[i] = V::load(Weaves ? in_row(i) : in_run(i)); });
      tile::static_for<Count>([&](auto i) {
        put(Weaves ? in_run(i) : in_row(i), gathered<Weaves, decltype(i)::value>(in));
      });
    }
  }

  /// Does a transpose if it is of this kind.
  static bool takes(Rows from, Rows to, Extent extent) {
    if (extent.columns == Count && from.stride == Count * Bytes && extent.rows >= width) {
      run<false>(to, from.first, extent.rows);
    } else if (extent.rows == Count && to.stride == Count * Bytes && extent.columns >= width) {
      run<true>(from, to.first, extent.columns);
    } else {
      return false;
    }
    return true;
  }
};

template <class Target, int Bytes>
[[gnu::flatten]] void transpose_elements(Rows from, Rows to, Extent extent) {
  using Wide = Transposer<Target, Bytes, Target::bytes / 16>;
  if (Weaver<Target, Bytes, 2>::takes(from, to, extent) ||
      Weaver<Target, Bytes, 3>::takes(from, to, extent))
    return;
  if (extent.columns >= Wide::side && extent.rows >= Wide::side)
    return Wide::run_fitted(from, to, extent);
  const Grid in{from.first, from.stride, Bytes};
  const Grid out{to.first, Bytes, to.stride};
  if (extent.columns >= extent.rows) return move_each<Target, Bytes>(in, out, extent);
  move_each<Target, Bytes>(in.transposed(), out.transposed(), {extent.columns, extent.rows});
}

}  // namespace tilefft::cpu_backend
