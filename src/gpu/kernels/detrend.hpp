// From fetched lines to a core's input: any trend, which all of a line's threads must agree on, and
// then the steps.
#pragma once

#include "gpu/kernels/pass_kernel.hpp"
#include "line/trend.hpp"
#include "tilefft/tile/static_distributed_tensor.hpp"

namespace tilefft::kernels {

/// Gives each thread of the first stage the sums of `values` over the threads of its line: by
/// shuffles as far as those reach, and then through shared memory.
template <class Site, class Block, class Complex, int Count>
TILEFFT_INLINE void sum_over_line(const Block& block, Complex (&values)[Count], Complex* shared) {
  constexpr int lines = Site::kernel.fft.lines;
  constexpr int threads = Site::kernel.fft.threads_per_line(0);
  constexpr int shuffled = Site::kernel.shuffled_threads();
  constexpr bool along = Site::kernel.fft.stages[0].order == tile::thread_order::along_lines;
  TILEFFT_UNROLL
  for (int reach = 1; reach < shuffled; reach *= 2) {
    const int mask = along ? reach : reach * lines;
    TILEFFT_UNROLL
    for (Complex& value : values)
      value = value + Complex{block.shuffle_xor(value.re, mask), block.shuffle_xor(value.im, mask)};
  }

  if constexpr (threads > shuffled) {
    constexpr int groups = threads / shuffled;
    // Many groups are first folded onto a few, so that no thread reads them all.
    constexpr int few = groups > 32 ? 16 : groups;
    const int thread = block.thread();
    const bool is_spare = thread >= lines * threads;
    const int line = along ? thread / threads : thread % lines;
    const int in_line = along ? thread % threads : thread / lines;
    const auto put = [&](int group) {
      TILEFFT_UNROLL
      for (int i = 0; i < Count; ++i) shared[(group * Count + i) * lines + line] = values[i];
    };
    const auto add_up = [&](int first, int end, int step) {
      TILEFFT_UNROLL
      for (int i = 0; i < Count; ++i) {
        values[i] = shared[(first * Count + i) * lines + line];
        for (int group = first + step; group < end; group += step)
          values[i] = values[i] + shared[(group * Count + i) * lines + line];
      }
    };
    block.sync();
    if (!is_spare && in_line % shuffled == 0) put(in_line / shuffled);
    block.sync();
    if constexpr (few < groups) {
      if (!is_spare && in_line < few) {
        add_up(in_line, groups, few);
        put(in_line);
      }
      block.sync();
    }
    if (!is_spare) add_up(0, few, 1);
  }
}

template <class Site, class Real = typename Site::Real>
struct KnownTrend {
  static constexpr bool is_padded =
      Site::kernel.form.source.arc.count() <
      Site::kernel.fft.length() * (Site::kernel.form.halves() ? 2 : 1);

  TILEFFT_FOLD_FIRST static Trend<Real> add(Trend<Real> sums, int k, tile::complex<Real> value) {
    constexpr LineTrend<Real> line(Site::kernel.form.source);
    line.add(sums, k, value);
    return sums;
  }
  TILEFFT_FOLD_FIRST static Trend<Real> fit(const Trend<Real>& sums) {
    constexpr LineTrend<Real> line(Site::kernel.form.source);
    return line.fit(sums);
  }
  TILEFFT_FOLD_FIRST static auto without(const Trend<Real>& trend, int k,
                                         tile::complex<Real> value) {
    constexpr LineTrend<Real> line(Site::kernel.form.source);
    value = line.without(trend, k, value);
    return is_padded ? line.stored_part(k, value) : value;
  }
};

/// Returns whether the trend dwarfs some of this thread's samples.
template <class Site, class Block, class Tile>
TILEFFT_INLINE bool subtract_trend(const Block& block, Tile& lines,
                                   typename Tile::DataType* shared) {
  using Real = typename Site::Real;
  using Complex = tile::complex<Real>;
  using Known = KnownTrend<Site>;
  constexpr int terms = Site::kernel.form.source.chain.trend_terms;
  Trend<Real> own;
  tile::visit_tile(block, lines,
                   [&](auto x, Complex value) { own = Known::add(own, x[1], value); });
  Complex sums[terms] = {own.level};
  if constexpr (terms > 1) sums[1] = own.slope;
  sum_over_line<Site>(block, sums, shared);
  const Trend<Real> trend = Known::fit({sums[0], sums[terms - 1]});

  const Tile samples = lines;
  tile::update_tile(block, lines,
                    [&](auto x, Complex& value) { value = Known::without(trend, x[1], value); });
  constexpr int count = Tile::kThreadElementSpaceSize;
  TrendGauge<Real> gauge;
  TILEFFT_UNROLL
  for (int d = 0; d < count; d += Known::is_padded ? 1 : (count + 2) / 3)
    gauge.add(samples.thread_buf_[d], lines.thread_buf_[d]);
  return gauge.dwarfs_signal();
}

template <class Site, class Block, class Reader, class Tile>
TILEFFT_INLINE Tile finish_loads(const Block& block, const Reader& reader, Tile fetched,
                                 [[maybe_unused]] typename Tile::DataType* shared) {
  using Complex = typename Tile::DataType;
  constexpr bool chirped = Site::kernel.method == Method::bluestein;
  constexpr long_index length = Site::kernel.form.core_length();
  if constexpr (Site::kernel.form.source.chain.trend_terms > 0) {
    constexpr bool in_warp =
        Site::kernel.shuffled_threads() == Site::kernel.fft.threads_per_line(0);
    if (block.any(subtract_trend<Site>(block, fetched, shared), in_warp))
      subtract_trend<Site>(block, fetched, shared);
  }
  tile::update_tile(block, fetched, [&](auto x, Complex& value) {
    if (!chirped || x[1] < length) value = reader.finish(x[1], value);
  });
  return fetched;
}

}  // namespace tilefft::kernels
