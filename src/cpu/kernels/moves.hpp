// Between lines in memory and buffers.
#pragma once

#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu_backend {

/// The next call's rows are `ahead`. The processor does not foresee so many interleaved streams, so
/// they are called in as one.
template <class P, bool Gathers>
void move_group_of_rows(char* first, std::ptrdiff_t stride, std::ptrdiff_t ahead,
                        const Move<typename P::Real>& move) {
  using Real = typename P::Real;
  constexpr int width = P::width;
  const std::ptrdiff_t step = std::ptrdiff_t{move.vector_step} * width;
  Real* rows[width];
  TILEFFT_UNROLL
  for (int l = 0; l < width; ++l)
    rows[l] = reinterpret_cast<Real*>(first + P::neighbour(l) * stride);
  const auto weight = [&](std::int64_t i) {
    return i % 2 == 0 ? move.weights.re : move.weights.im;
  };
  std::int64_t i = 0;
  for (; width > 1 && i + width <= move.count; i += width) {
    P tile[width];
    TILEFFT_UNROLL
    for (std::size_t line = 0; line < sizeof(tile); line += 64)
      __builtin_prefetch(first + ahead + i * sizeof(P) + line);
    TILEFFT_UNROLL
    for (int l = 0; l < width; ++l)
      tile[l] = Gathers ? P::load(rows[l] + i) : P::load(move.vectors + (i + l) * step) * weight(l);
    P::transpose(tile);
    TILEFFT_UNROLL
    for (int l = 0; l < width; ++l) {
      if (Gathers) {
        (tile[l] * weight(l)).store(move.vectors + (i + l) * step);
      } else {
        tile[l].store(rows[l] + i);
      }
    }
  }
  for (; i < move.count; ++i) {
    P vector = Gathers ? P{} : P::load(move.vectors + i * step) * weight(i);
    if constexpr (width == 1) {
      Gathers ? void(vector.lanes = rows[0][i]) : void(rows[0][i] = vector.lanes);
    } else {
      TILEFFT_UNROLL
      for (int l = 0; l < width; ++l)
        Gathers ? void(vector.lanes[l] = rows[l][i]) : void(rows[l][i] = vector.lanes[l]);
    }
    if (Gathers) (vector * weight(i)).store(move.vectors + i * step);
  }
}

template <class P, bool Gathers>
[[gnu::flatten]] void move_rows(const Adjacent& given_lines, const Move<typename P::Real>& given) {
  const Adjacent lines = given_lines;
  auto move = given;
  for (int g = 0; g < lines.groups; ++g, move.vectors += lines.group_step)
    move_group_of_rows<P, Gathers>(lines.first + lines.stride * g * P::width, lines.stride,
                                   lines.stride * lines.groups * P::width, move);
}

template <class P, bool Gathers, bool IsComplex>
[[gnu::flatten]] void move_adjacent(const Adjacent& given_lines,
                                    const Move<typename P::Real>& given) {
  using Real = typename P::Real;
  constexpr std::ptrdiff_t bytes = (IsComplex ? 2 : 1) * sizeof(P);
  // The processor does not follow a stride of more than a few cache lines.
  constexpr int rows_ahead = 8;
  const Adjacent lines = given_lines;
  const Move<Real> move = given;
  for (std::int64_t i = 0; i < move.count; ++i) {
    char* at = lines.first + i * lines.stride;
    Real* vector = move.vectors + i * move.vector_step * P::width;
    const std::ptrdiff_t ahead = i + rows_ahead < move.count ? rows_ahead * lines.stride : 0;
    const Real weight = i % 2 == 0 ? move.weights.re : move.weights.im;
    for (int g = 0; g < lines.groups; ++g, at += bytes, vector += lines.group_step) {
      for (std::ptrdiff_t line = 0; line < bytes; line += 64) __builtin_prefetch(at + ahead + line);
      if constexpr (IsComplex && Gathers) {
        P::store_split(vector, P::weighted(P::load_interleaved(at), move.weights));
      } else if constexpr (IsComplex) {
        P::store_interleaved(at, P::weighted(P::load_split(vector), move.weights));
      } else if constexpr (Gathers) {
        const P value = P::load(at) * weight;
        P::shuffle(value, value, [](int l) { return P::neighbour(l); }).store(vector);
      } else {
        const P value = P::load(vector) * weight;
        P::shuffle(value, value, [](int l) { return P::lane_of(l); }).store(at);
      }
    }
  }
}

}  // namespace tilefft::cpu_backend
