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

template <class Site, class Block, class Tile>
TILEFFT_INLINE auto fit_trend(const Block& block, const Tile& lines,
                              typename Tile::DataType* shared) {
  using Complex = typename Tile::DataType;
  constexpr int terms = Site::kernel.form.source.chain.trend_terms;
  Trend<typename Site::Real> own;
  tile::visit_tile(block, lines,
                   [&](auto x, Complex value) { own = KnownTrend<Site>::add(own, x[1], value); });
  Complex sums[terms] = {own.level};
  if constexpr (terms > 1) sums[1] = own.slope;
  sum_over_line<Site>(block, sums, shared);
  return KnownTrend<Site>::fit({sums[0], sums[terms - 1]});
}

template <class Site, class Block, class Tile, class Real>
TILEFFT_INLINE Tile without_trend(const Block& block, Tile lines, const Trend<Real>& trend) {
  tile::update_tile(block, lines, [&](auto x, tile::complex<Real>& value) {
    value = KnownTrend<Site>::without(trend, x[1], value);
  });
  return lines;
}

/// Whether it does for any of the block's lines.
template <class Site, class Block, class Tile>
TILEFFT_INLINE bool trend_dwarfs_signal(const Block& block, const Tile& samples, const Tile& rest) {
  constexpr int count = Tile::kThreadElementSpaceSize;
  constexpr bool in_warp = Site::kernel.shuffled_threads() == Site::kernel.fft.threads_per_line(0);
  TrendGauge<typename Site::Real> gauge;
  TILEFFT_UNROLL
  for (int d = 0; d < count; d += KnownTrend<Site>::is_padded ? 1 : (count + 2) / 3)
    gauge.add(samples.thread_buf_[d], rest.thread_buf_[d]);
  return block.any(gauge.dwarfs_signal(), in_warp);
}

template <class Site, class Block, class Reader, class Tile>
TILEFFT_INLINE Tile run_load_steps(const Block& block, const Reader& reader, Tile lines) {
  constexpr bool chirped = Site::kernel.method == Method::bluestein;
  constexpr long_index length = Site::kernel.form.core_length();
  tile::update_tile(block, lines, [&](auto x, typename Tile::DataType& value) {
    if (!chirped || x[1] < length) value = reader.finish(x[1], value);
  });
  return lines;
}

template <class Site, class Block, class Reader, class Tile>
TILEFFT_INLINE Tile finish_loads(const Block& block, const Reader& reader, Tile fetched,
                                 [[maybe_unused]] typename Tile::DataType* shared) {
  if constexpr (Site::kernel.form.source.chain.trend_terms == 0) {
    return run_load_steps<Site>(block, reader, fetched);
  } else {
    auto trend = fit_trend<Site>(block, fetched, shared);
    const Tile rest = without_trend<Site>(block, fetched, trend);
    if constexpr (Site::kernel.loads_ahead) {
      // After the branch, the steps' loads would wait behind those of the next lines. Only such a
      // kernel has the registers to run the steps before it.
      const Tile finished = run_load_steps<Site>(block, reader, rest);
      if (!trend_dwarfs_signal<Site>(block, fetched, rest)) return finished;
      fetched = rest;
      trend = fit_trend<Site>(block, fetched, shared);
    } else if (trend_dwarfs_signal<Site>(block, fetched, rest)) {
      fetched = without_trend<Site>(block, fetched, trend);
      trend = fit_trend<Site>(block, fetched, shared);
    }
    return run_load_steps<Site>(block, reader, without_trend<Site>(block, fetched, trend));
  }
}

}  // namespace tilefft::kernels
