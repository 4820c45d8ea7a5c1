// The FFT of a block's lines in shared memory, with radices that are run-time values.
//
// A butterfly writes where it read, so a line needs no second buffer and any number of threads will
// do. On the way down the stages take points in order and leave the bins with their digits
// reversed. The way up is the same FFT from that order back to the natural one, so a convolution
// sorts nothing.
#pragma once

#include "gpu/kernels/any_length_arguments.hpp"
#include "tilefft/tile/block_fft.hpp"

namespace tilefft::kernels {

template <int Radix, class Real>
TILEFFT_FOLD_FIRST void run_any_stage(const AnyLengthShape& shape, const AnyLengthStage& stage,
                                      bool up, int own, tile::complex<Real>* line,
                                      const tile::complex<Real>* table) {
  const auto* twiddles = table + stage.twiddles_at[up];
  const int row_length = stage.row_lengths[up];
  const int pitch = stage.pitch;
  TILEFFT_NO_UNROLL
  for (int i = own; i * Radix < shape.padded; i += shape.line_threads()) {
    const int group = stage.span == 1 ? i : stage.by_span.into(i);
    tile::complex<Real>* first = line + shape.place_of(i + group * stage.span * (Radix - 1));
    tile::complex<Real> points[Radix];
    TILEFFT_UNROLL
    for (int r = 0; r < Radix; ++r) points[r] = first[r * pitch];
    tile::detail::twiddled_butterfly(points, twiddles + (up ? i - group * stage.span : group),
                                     row_length);
    TILEFFT_UNROLL
    for (int r = 0; r < Radix; ++r) first[r * pitch] = points[r];
  }
}

/// It halves the radices from `Least` to `Most`, since each test that it passes is a jump to code
/// that may not be in cache.
template <int Least, int Most, class... Arguments>
TILEFFT_INLINE void run_stage_among(const AnyLengthShape& shape, const AnyLengthStage& stage,
                                    Arguments... arguments) {
  constexpr int middle = (Least + Most) / 2;
  if constexpr (Least == Most) {
    run_any_stage<Least>(shape, stage, arguments...);
  } else if (stage.radix <= middle) {
    run_stage_among<Least, middle>(shape, stage, arguments...);
  } else {
    run_stage_among<middle + 1, Most>(shape, stage, arguments...);
  }
}

/// Neighbouring threads take neighbouring lines. A barrier follows each stage.
template <class Block, class Real>
TILEFFT_INLINE void run_any_stages(const Block& block, const AnyLengthShape& shape, bool up,
                                   tile::complex<Real>* lines, const tile::complex<Real>* table) {
  tile::complex<Real>* line = lines + (block.thread() & (shape.lines() - 1)) * shape.line_pitch;
  const int own = block.thread() >> shape.line_bits;
  TILEFFT_NO_UNROLL
  for (int i = 0; i < shape.stages.size; ++i) {
    const AnyLengthStage& stage = shape.stages[up ? shape.stages.size - 1 - i : i];
    run_stage_among<2, any_length_radix>(shape, stage, up, own, line, table);
    block.sync();
  }
}

}  // namespace tilefft::kernels
