// Short real transforms by their definition, as products with a matrix. Either the lines or the
// matrix is broadcast a number at a time, so neither rows nor columns need a transpose.
#pragma once

#include "cpu/elements/simd.hpp"

namespace tilefft::cpu_backend {

/// Calls `store(r, v, sum)` with the sums over j of `number(r, j)` times `vector(j, v)`.
template <class V, int Height, int Width, class Number, class Vector, class Store>
void multiply_block(std::int64_t depth, const Number& number, const Vector& vector,
                    const Store& store) {
  typename V::Lanes sums[Height][Width] = {};
  for (std::int64_t j = 0; j < depth; ++j) {
    tile::static_for<Width>([&](int v) {
      const auto factor = vector(j, v);
      tile::static_for<Height>([&](int r) { sums[r][v] += factor * number(r, j); });
    });
  }
  tile::static_for<Height>(
      [&](int r) { tile::static_for<Width>([&](int v) { store(r, v, sums[r][v]); }); });
}

/// `Height` lines at a time, and `Width` vectors of their results. A line that is left over fills
/// the block, so that it rounds like the others.
template <class V, int Height, int Width, class Real = typename V::Real>
void multiply_some_lines(const Matrix<Real>& square, Rows from, Rows to, std::int64_t count) {
  const std::int64_t length = square.length;
  const std::int64_t pitch = (length + matrix_block - 1) / matrix_block * matrix_block;
  const Real* const matrix = square.entries;
  const bool copies = length > Width * V::count && from.first == to.first;
  alignas(cache_line) Real copy[Height][max_matrix_length];
  for (std::int64_t line = 0; line < count;) {
    const bool is_full = line + Height <= count;
    Rows in(from[line], is_full ? from.stride : 0);
    const Rows out(to[line], is_full ? to.stride : 0);
    for (int r = 0; copies && r < Height; ++r) {
      fill_row<V>(reinterpret_cast<char*>(copy[r]), length,
                  [&](std::int64_t i) { return V::load(in[r] + i * V::size); });
    }
    if (copies) in = {copy, sizeof(copy[0])};
    for (std::int64_t first = 0; first < length; first += Width * V::count) {
      const auto start = [&](int v) {
        return first + (v + 1) * V::count < length ? first + v * V::count : length - V::count;
      };
      multiply_block<V, Height, Width>(
          length, [&](int r, std::int64_t j) { return reinterpret_cast<const Real*>(in[r])[j]; },
          [&](std::int64_t j, int v) { return V::load(matrix + j * pitch + start(v)); },
          [&](int r, int v, auto sum) { put(out[r] + start(v) * V::size, sum); });
    }
    line += is_full ? Height : 1;
  }
}

template <class V, class Real = typename V::Real>
[[gnu::flatten]] void multiply_lines(const Matrix<Real>& square, Rows from, Rows to,
                                     std::int64_t count) {
  with_width<V>(square.length, [&]<class W>(W) {
    square.length == W::count ? multiply_some_lines<W, 8, 1>(square, from, to, count)
                              : multiply_some_lines<W, 4, 2>(square, from, to, count);
  });
}

/// A vector of columns is copied first, and the last one before any, since `to` may be `from`.
template <class V, int Height, class Real = typename V::Real>
void multiply_some_columns(const Matrix<Real>& square, Rows from, Rows to, std::int64_t count,
                           const Blocks& blocks) {
  using Lanes = typename V::Lanes;
  const std::int64_t length = square.length;
  const std::int64_t pitch = (length + matrix_block - 1) / matrix_block * matrix_block;
  const Real* const matrix = square.entries;
  const auto copy = [&](std::int64_t column, Lanes* own) {
    for (std::int64_t j = 0; j < length; ++j) own[j] = V::load(opaque(from[j] + column * V::size));
    return Rows(own, sizeof(Lanes));
  };
  const auto multiply = [&](Rows in, std::int64_t column) {
    for (std::int64_t first = 0; first < length; first += Height) {
      const Rows out = to.from(first, column * V::size);
      multiply_block<V, Height, 1>(
          length, [&](int r, std::int64_t j) { return matrix[j * pitch + first + r]; },
          [&](std::int64_t j, int) { return V::load(in[j]); },
          [&](int r, int, auto sum) {
            if (first + r < length) put(out[r], sum);
          });
    }
  };
  Lanes own[max_matrix_length];
  Lanes held[max_matrix_length];
  const std::int64_t last = count - V::count;
  const bool overlaps = count % V::count != 0;
  for (std::int64_t block = 0; block < blocks.count; ++block) {
    if (overlaps) copy(last, held);
    for (std::int64_t column = 0; column <= last; column += V::count)
      multiply(length > Height ? copy(column, own) : from.from(0, column * V::size), column);
    if (overlaps) multiply({held, sizeof(Lanes)}, last);
    from.first += blocks.from;
    to.first += blocks.to;
  }
}

template <class V, class Real = typename V::Real>
[[gnu::flatten]] void multiply_columns(const Matrix<Real>& square, Rows from, Rows to,
                                       std::int64_t count, const Blocks& blocks) {
  with_width<V>(count, [&]<class W>(W) {
    square.length <= 4 ? multiply_some_columns<W, 4>(square, from, to, count, blocks)
                       : multiply_some_columns<W, matrix_block>(square, from, to, count, blocks);
  });
}

}  // namespace tilefft::cpu_backend
