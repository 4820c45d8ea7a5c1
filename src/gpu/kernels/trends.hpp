// The kernel that fits the trends of four-step lines, a line to a block, before their first pass.
#pragma once

#include "gpu/kernels/line_site.hpp"
#include "line/sums.hpp"

namespace tilefft::kernels {

/// The trend of `sample(k)` over the line, for every thread of the block.
template <class Site, class Block, class Sample, class Real = typename Site::Real>
TILEFFT_INLINE Trend<Real> fit_line(const Block& block, Trend<Real>* shared, const Sample& sample) {
  constexpr int threads = Site::kernel.fft.thread_count();
  constexpr long_index length = Site::kernel.form.length;
  constexpr LineTrend<Real> line(Site::kernel.form.source);
  const int thread = block.thread();

  constexpr int run = 8;
  RunningSum<Real> level;
  RunningSum<Real> slope;
  for (long_index first = thread; first < length; first += run * threads) {
    Trend<Real> sums;
    TILEFFT_UNROLL
    for (long_index k = first; k < first + run * threads; k += threads) {
      if (k < length) line.add(sums, k, sample(k));
    }
    level.add(sums.level);
    slope.add(sums.slope);
  }

  Trend<Real> sums{level.total, slope.total};
  for (int half = threads / 2; half > 0; half /= 2) {
    if (thread >= half && thread < 2 * half) shared[thread] = sums;
    block.sync();
    if (thread < half)
      sums = {sums.level + shared[thread + half].level, sums.slope + shared[thread + half].slope};
  }
  if (thread == 0) shared[0] = line.fit(sums);
  block.sync();
  return shared[0];
}

template <class Spec, class Block, class Callbacks>
TILEFFT_INLINE void fit_trends(const BlockContext<Spec, Block, Callbacks>& context) {
  using Real = RealOf<Spec>;
  using Site = LineSite<Spec, 0, Block, Callbacks>;
  constexpr int threads = Spec::kernel.thread_count();
  constexpr LineForm form = Site::kernel.form;
  const Block& block = context.block;
  const Site site(context, 0);
  const Offsets place = context.arguments.batch.offsets_of(context.index);
  const auto reader = site.reader(form, place, nullptr);
  auto* shared = static_cast<Trend<Real>*>(context.shared);

  const auto sample = [&](long_index k) { return reader.fetch(k); };
  const Trend<Real> first = fit_line<Site>(block, shared, sample);
  const auto detrended = [&](long_index k) {
    constexpr LineTrend<Real> line(Site::kernel.form.source);
    return line.stored_part(k, line.without(first, k, sample(k)));
  };
  constexpr Run head = form.source.arc.head;
  TrendGauge<Real> gauge;
  for (int i = 0; i < 4; ++i) {
    const long_index k = head.first + head.count * (i * threads + block.thread()) / (4 * threads);
    gauge.add(sample(k), detrended(k));
  }
  const Trend<Real> second = block.any(gauge.dwarfs_signal(), false)
                                 ? fit_line<Site>(block, shared, detrended)
                                 : Trend<Real>{};
  if (block.thread() > 0) return;
  auto* fits =
      reinterpret_cast<Trend<Real>*>(context.arguments.bases[Operand::sink] + place[Operand::sink]);
  fits[0] = first;
  fits[1] = second;
}

}  // namespace tilefft::kernels
