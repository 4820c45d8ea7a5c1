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

template <class Real>
TILEFFT_INLINE Trend<Real> sum_of(const Trend<Real>& some, const Trend<Real>& more) {
  return {some.level + more.level, some.slope + more.slope};
}

/// A thread's share of the sums over `sample(k)` without `fit`, for k from `first` to `length`. A
/// batch's samples are `step` apart, and it takes one batch in every `pieces`.
template <int Batch, class Real, class Sample>
TILEFFT_INLINE Trend<Real> own_sums(const LineTrend<Real>& trend, const Trend<Real>& fit,
                                    long_index first, long_index length, int step, int pieces,
                                    const Sample& sample) {
  RunningSum<Real> level;
  RunningSum<Real> slope;
  TILEFFT_NO_UNROLL
  for (; first < length; first += pieces * Batch * step) {
    tile::complex<Real> samples[Batch];
    TILEFFT_UNROLL
    for (int i = 0; i < Batch; ++i)
      samples[i] = sample(first + i * step < length ? first + i * step : first);
    Trend<Real> some;
    TILEFFT_UNROLL
    for (int i = 0; i < Batch; ++i) {
      const long_index k = first + i * step;
      trend.add(some, k, trend.stored_part(k, trend.without(fit, k, samples[i])));
    }
    level.add(some.level);
    slope.add(some.slope);
  }
  return {level.total, slope.total};
}

/// Adds up the sums of a line's threads, for the first. This one is number `own` of them. `sums`
/// has room for one of each thread of the block, and starts at those of this line.
template <class Block, class Real>
TILEFFT_INLINE Trend<Real> line_sums(const Block& block, const AnyLengthShape& shape, int own,
                                     Trend<Real> total, Trend<Real>* sums) {
  for (int half = shape.line_threads() / 2; half > 0; half /= 2) {
    if (own >= half && own < 2 * half) sums[own << shape.line_bits] = total;
    block.sync();
    if (own < half) total = sum_of(total, sums[(own + half) << shape.line_bits]);
  }
  return total;
}

/// The fit to those sums, for every thread.
template <class Block, class Real>
TILEFFT_INLINE Trend<Real> line_fit(const Block& block, const AnyLengthShape& shape, int own,
                                    const LineTrend<Real>& trend, const Trend<Real>& its_sums,
                                    Trend<Real>* sums) {
  const Trend<Real> total = line_sums(block, shape, own, its_sums, sums);
  if (own == 0) sums[0] = trend.fit(total);
  block.sync();
  const Trend<Real> fit = sums[0];
  block.sync();
  return fit;
}

/// Of `sample(k)` for k below `length`, `Batch` at a time.
template <int Batch, class Block, class Real, class Sample>
TILEFFT_INLINE TrendRounds<Real> fit_trends(const Block& block, const AnyLengthShape& shape,
                                            int own, const LineTrend<Real>& trend,
                                            long_index length, const Sample& sample,
                                            Trend<Real>* sums) {
  TrendRounds<Real> fits;
  TILEFFT_NO_UNROLL
  for (int round = 0; round < trend_rounds; ++round) {
    const Trend<Real> fit = line_fit(
        block, shape, own, trend,
        own_sums<Batch>(trend, fits.first, own, length, shape.line_threads(), 1, sample), sums);
    fits = {round == 0 ? fit : fits.first, fit};
  }
  return fits;
}

}  // namespace tilefft::kernels
