// Fits the trends of a block's lines, for a kernel whose length is a run-time value.
#pragma once

#include "gpu/kernels/any_length_arguments.hpp"
#include "line/sums.hpp"
#include "line/trend.hpp"

namespace tilefft::kernels {

/// It always takes both rounds, which is less code than telling whether the second is needed.
template <class Real>
struct TrendRounds {
  Trend<Real> first;
  Trend<Real> second;
};
static_assert(trend_rounds == 2);

/// Of `sample(k)` for k below `length`, `Batch` at a time. The thread is number `own` of its
/// line's. `sums` has room for one of each thread of the block, and starts at those of this line.
template <int Batch, class Block, class Real, class Sample>
TILEFFT_INLINE TrendRounds<Real> fit_trends(const Block& block, const AnyLengthShape& shape,
                                            int own, const LineTrend<Real>& trend,
                                            long_index length, const Sample& sample,
                                            Trend<Real>* sums) {
  const int step = shape.line_threads();
  TrendRounds<Real> fits;
  TILEFFT_NO_UNROLL
  for (int round = 0; round < trend_rounds; ++round) {
    RunningSum<Real> level;
    RunningSum<Real> slope;
    TILEFFT_NO_UNROLL
    for (long_index first = own; first < length; first += Batch * step) {
      tile::complex<Real> samples[Batch];
      TILEFFT_UNROLL
      for (int i = 0; i < Batch; ++i)
        samples[i] = sample(first + i * step < length ? first + i * step : first);
      Trend<Real> some;
      TILEFFT_UNROLL
      for (int i = 0; i < Batch; ++i) {
        const long_index k = first + i * step;
        trend.add(some, k, trend.stored_part(k, trend.without(fits.first, k, samples[i])));
      }
      level.add(some.level);
      slope.add(some.slope);
    }

    Trend<Real> total{level.total, slope.total};
    for (int half = step / 2; half > 0; half /= 2) {
      if (own >= half && own < 2 * half) sums[own << shape.line_bits] = total;
      block.sync();
      if (own >= half) continue;
      const Trend<Real>& other = sums[(own + half) << shape.line_bits];
      total = {total.level + other.level, total.slope + other.slope};
    }
    if (own == 0) sums[0] = trend.fit(total);
    block.sync();
    fits = {round == 0 ? sums[0] : fits.first, sums[0]};
    block.sync();
  }
  return fits;
}

}  // namespace tilefft::kernels
