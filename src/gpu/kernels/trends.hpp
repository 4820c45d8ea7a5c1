// The kernel that fits the trends of split lines, a line to a block, before their first part.
#pragma once

#include "gpu/kernels/pass.hpp"
#include "line/sums.hpp"

namespace tilefft::kernels {

template <class Spec, class Block, class Callbacks>
TILEFFT_INLINE void fit_trends(const BlockContext<Spec, Block, Callbacks>& context) {
  using Real = RealOf<Spec>;
  constexpr int threads = Spec::kernel.thread_count();
  constexpr LineForm form = Spec::kernel.lines[0].form;
  constexpr LineTrend<Real> line(form.source);
  const LineSite<Spec, 0, Block, Callbacks> site(context, 0);
  const Offsets place = context.arguments.batch.offsets_of(context.index);
  const auto reader = site.reader(form, place, nullptr);
  const int thread = context.block.thread();

  constexpr int run = 8;
  RunningSum<Real> level;
  RunningSum<Real> slope;
  for (long_index first = thread; first < form.length; first += run * threads) {
    Trend<Real> sums;
    TILEFFT_UNROLL
    for (long_index k = first; k < first + run * threads; k += threads) {
      if (k < form.length) line.add(sums, k, reader.fetch(k));
    }
    level.add(sums.level);
    slope.add(sums.slope);
  }

  auto* shared = static_cast<Trend<Real>*>(context.shared);
  Trend<Real> sums{level.total, slope.total};
  for (int half = threads / 2; half > 0; half /= 2) {
    if (thread >= half && thread < 2 * half) shared[thread] = sums;
    context.block.sync();
    if (thread < half)
      sums = {sums.level + shared[thread + half].level, sums.slope + shared[thread + half].slope};
  }
  if (thread == 0)
    *reinterpret_cast<Trend<Real>*>(context.arguments.bases[Lane::sink] + place[Lane::sink]) =
        line.fit(sums);
}

}  // namespace tilefft::kernels
