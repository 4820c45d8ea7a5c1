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

  /// Of fewer columns than a square has. It reads on into the next row, so it leaves the last.
  static std::int64_t run_narrow(Rows from, Rows to, Extent extent) {
    std::int64_t row = 0;
    for (; row + height < extent.rows; row += height) {
      Lanes tile[side];
      read(from[row], from.stride, tile);
      TILEFFT_UNROLL
      for (int i = 0; i < side - 1; ++i) {
        if (i < 2 || i < extent.columns) put(to[i] + row * Bytes, tile[i]);
      }
    }
    return row;
  }

  /// Of fewer rows than a square has, to rows with no gaps. It writes on into the next of those, so
  /// it leaves the last.
  static std::int64_t run_flat(Rows from, Rows to, Extent extent) {
    const std::ptrdiff_t third = extent.rows > 2 ? 2 * from.stride : 0;
    std::int64_t column = 0;
    for (; column + side < extent.columns; column += side) {
      const char* in = from.first + column * Bytes;
      const auto [low, high] = V::woven(V::load(in), V::load(in + from.stride));
      const Lanes last = V::load(in + third);
      tile::static_for<side>([&](auto i) {
        put(to[column + i], V::shuffle(i < 2 ? low : high, last, [](int l) {
              constexpr int own = decltype(i)::value;
              return l < 2 ? own % 2 * 2 + l : side + own;
            }));
      });
    }
    return column;
  }
};

template <class Target, int Bytes>
[[gnu::flatten]] void transpose_elements(Rows from, Rows to, Extent extent) {
  using Narrow = Transposer<Target, Bytes, 1>;
  using Wide = Transposer<Target, Bytes, Target::bytes / 16>;
  if (extent.columns >= Narrow::side && extent.rows >= Narrow::side)
    return Wide::run_fitted(from, to, extent);
  Extent done{0, 0};
  if constexpr (Bytes == 4) {
    if (extent.columns > 1 && extent.columns < 4 && from.stride >= 8)
      done.rows = Wide::run_narrow(from, to, extent);
    if (extent.rows > 1 && extent.rows < 4 && to.stride == extent.rows * Bytes)
      done.columns = Narrow::run_flat(from, to, extent);
  }
  move_each<Target, Bytes>(Grid{from.first, from.stride, Bytes}.from(done.rows, done.columns),
                           Grid{to.first, Bytes, to.stride}.from(done.rows, done.columns),
                           {extent.rows - done.rows, extent.columns - done.columns});
}

}  // namespace tilefft::cpu_backend
