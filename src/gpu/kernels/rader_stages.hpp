// Rader's method as the last stage of a line, whose length is a large prime times a cofactor.
//
// The lines lie in shared memory. One or two stages of butterflies, in place, decimate each in
// frequency by the cofactor's radices. That leaves short lines of the prime's length end to end,
// and Rader's method scatters their results anyway, so it puts them in order at no cost. Half the
// short lines of a real line mirror the others, and are left out.
#pragma once

#include "gpu/kernels/line_group.hpp"
#include "tilefft/tile/rader.hpp"

namespace tilefft::kernels {

template <int Stage, class Group>
TILEFFT_INLINE void decimate(const Group& group) {
  using Site = typename Group::Site;
  using Complex = typename Group::Complex;
  constexpr Cofactor cofactor = Site::kernel.cofactor;
  constexpr int radix = Stage == 0 ? cofactor.first : cofactor.second;
  constexpr int spacing = Group::length / cofactor.first / (Stage == 0 ? 1 : radix);
  constexpr int kept = Stage == 0 ? cofactor.kept() : radix;
  constexpr unsigned per_line = spacing * (Stage == 0 ? 1 : cofactor.kept());
  constexpr int pitch = Site::kernel.load.layout.strides[0];
  constexpr int twiddles_at = Site::kernel.cofactor_twiddles_at(Stage);
  TILEFFT_NO_UNROLL
  for (unsigned i = group.block.thread(); i < Group::lines * per_line;
       i += Group::FirstFft::thread_count) {
    const unsigned j = i % per_line % spacing;
    Complex* values = group.shared + i / per_line * pitch + (i % per_line - j) * radix + j;
    Complex points[radix];
    TILEFFT_UNROLL
    for (int r = 0; r < radix; ++r) {
      points[r] = values[r * spacing];
      if (Stage == 0 && cofactor.is_real) points[r].im = 0;
    }
    tile::butterfly<typename Site::Real>(points);
    values[0] = points[0];
    const Complex* twiddles = group.site.table() + twiddles_at + j;
    TILEFFT_UNROLL
    for (int r = 1; r < kept; ++r)
      values[r * spacing] = points[r] * tile::load_table(twiddles + (r - 1) * spacing);
  }
  group.block.sync();
}

/// Needs a barrier before it and one after.
template <class Group>
TILEFFT_INLINE void transform_by_rader(const Group& group) {
  using Site = typename Group::Site;
  using Fft = tile::shared_rader_fft<typename Group::FirstFft, Group::FirstFft::length + 1,
                                     typename Group::LastFft>;
  constexpr Cofactor cofactor = Site::kernel.cofactor;
  constexpr unsigned short_lines = cofactor.short_lines();
  constexpr int pitch = Site::kernel.load.layout.strides[0];
  constexpr int length = Group::length;
  constexpr int results = static_cast<int>(Site::kernel.form.core_results());
  if constexpr (cofactor.first > 1) decimate<0>(group);
  if constexpr (cofactor.second > 1) decimate<1>(group);
  const auto start = [](unsigned line) {
    return static_cast<int>(line / short_lines * pitch + line % short_lines * Fft::length);
  };
  const auto write = [&](unsigned line, int index, const typename Group::Complex& result) {
    constexpr int first = Site::kernel.cofactor.first;
    constexpr int second = Site::kernel.cofactor.second;
    const auto low = static_cast<int>(line % short_lines / second);
    const int k = low + first * (static_cast<int>(line % short_lines % second) + second * index);
    auto* values = group.shared + line / short_lines * pitch;
    if (results == length || k < results) values[k] = result;
    if constexpr (Site::kernel.cofactor.is_real) {
      if (2 * low % first != 0 && length - k < results) values[length - k] = conj(result);
    }
  };
  Fft::forward_from(group.block, group.shared, group.twiddles(), start, write);
}

}  // namespace tilefft::kernels
