// What a pass does between its load and its store: the FFT by the kernel's method, and around that
// the twiddles of a four-step transform, or a filter and the FFT that takes the product back.
#pragma once

#include "gpu/kernels/line_group.hpp"
#include "gpu/kernels/twiddle.hpp"
#include "tilefft/tile/bluestein.hpp"

namespace tilefft::kernels {

/// From registers to registers.
template <class Group>
using CoreFft = typename Choice<
    Group::method == Method::bluestein,
    tile::basic_bluestein_fft<typename Group::FirstFft, Group::length,
                              Group::Site::kernel.form.core_inputs(),
                              Group::Site::kernel.form.core_results(), typename Group::LastFft>,
    typename Group::FirstFft>::type;

template <bool IsSource, class Group, class Tile>
TILEFFT_INLINE void twiddle_lines([[maybe_unused]] const Group& group,
                                  [[maybe_unused]] Tile& values) {
  using Site = typename Group::Site;
  constexpr LineSide side = IsSource ? Site::kernel.form.source : Site::kernel.form.sink;
  if constexpr (side.is_twiddled()) {
    constexpr int radix =
        IsSource ? Site::kernel.fft.stages[0].radix
                 : Site::kernel.last_fft().stages[Site::kernel.fft.stages.size - 1].radix;
    constexpr long_index roots_at = Site::kernel.form.side_roots_at(IsSource);
    const long_index start =
        group.template own_place<typename Tile::StaticTileDistribution>()[Operand::start];
    twiddle_tile<side.roots, radix>(group.block, values, start, group.fold_roots() + roots_at);
  }
}

/// The conjugate of the product, so that a forward FFT inverts it.
template <class Group, class Tile>
TILEFFT_INLINE Tile filter_lines(const Group& group, Tile spectrum) {
  constexpr bool halves = Group::Site::kernel.form.halves();
  if constexpr (halves) {
    group.block.sync();
    tile::store_shared<Group::Site::kernel.mirror>(group.block, group.shared, spectrum);
    group.block.sync();
  }
  auto line = group.site.filter(group.form, group.filter_place(), group.fold_roots());
  // As in `LineSite::own_points`.
  using Bins = typename Tile::StaticTileDistribution;
  constexpr long_index step = Group::Site::kernel.form.filter_map.step;
  const int first = step > 0 ? Bins::calculate_index(group.block.thread())[1] : 0;
  line.start += step * first;
  line.start_end = step * first_points<Bins>;
  tile::update_tile(group.block, spectrum, [&](auto x, typename Group::Complex& value) {
    if (Group::exists(x[1]))
      value = line(x[1] - first, value, halves ? group.mirror_of(x, value) : value);
  });
  return spectrum;
}

template <class Group, class Tile>
TILEFFT_INLINE auto transform_lines(const Group& group, Tile points) {
  using Fft = CoreFft<Group>;
  twiddle_lines<true>(group, points);
  const auto spectrum = Fft::forward(group.block, points, group.shared, group.twiddles());
  typename Group::LastFft::output_tile results;
  if constexpr (!Group::Site::kernel.form.filtered) {
    results = spectrum;
  } else if constexpr (Group::method == Method::bluestein) {
    points = tile::redistribute<typename Group::Input>(group.block, filter_lines(group, spectrum),
                                                       group.shared);
    results = Fft::forward(group.block, points, group.shared, group.twiddles());
  } else {
    results = tile::fft_pair<Fft, typename Group::LastFft>::second(
        group.block, filter_lines(group, spectrum), group.shared, group.twiddles());
  }
  twiddle_lines<false>(group, results);
  return results;
}

}  // namespace tilefft::kernels
