// The load side of a pass: from the source to the core's input. The windows here read through
// line/access.hpp, which pads, converts and runs the steps, so padding moves no bytes.
#pragma once

#include "gpu/kernels/detrend.hpp"
#include "gpu/kernels/staging.hpp"
#include "tilefft/tile/window.hpp"

namespace tilefft::kernels {

/// Each thread reads its own line, whose point k is `read(k)`.
template <class Group, class Read>
struct SourceWindow {
  using distribution = typename Group::Input;

  const Read& read;

  TILEFFT_INLINE typename Group::Complex load(tile::multi_index<2> x) const {
    return Group::exists(x[1]) ? read(x[1]) : typename Group::Complex{};
  }
};

/// The first `count` values of a run. Those past them repeat the last, so that loads need no test.
template <class Group, class Run>
struct StagedSourceWindow {
  using distribution = typename Run::Distribution;

  const Group& group;
  const typename Group::Place& first;
  int count;

  TILEFFT_INLINE typename Group::Complex load(tile::multi_index<1> at) const {
    const int i = at[0] < count ? at[0] : count - 1;
    const auto place = Run::place(group, i, first);
    const auto line = group.site.reader(group.form, place, group.fold_roots());
    return Run::twiddled(group, i, place, line(Run::point(i)[1]));
  }
};

/// Brings the lines into shared memory.
template <class Group>
TILEFFT_INLINE void load_staged(const Group& group) {
  using Run = FlatRun<Group, Operand::source, Group::length>;
  const auto first = group.site.locate(0);
  if constexpr (Group::shares_offsets) group.block.sync();
  const auto read = [&](int count) {
    return tile::load_tile(group.block, StagedSourceWindow<Group, Run>{group, first, count});
  };
  // With a constant count, a dense run's addresses differ by constants.
  const auto run = Run::staging.dense && group.site.line_count() < Group::lines
                       ? read(group.site.line_count() * Group::length)
                       : read(Run::size);
  tile::visit_tile(group.block, run, [&](auto i, const auto& value) {
    if (Run::contains(i[0])) group.shared[Run::shared_offset(i[0])] = value;
  });
  group.block.sync();
}

/// Issues the loads of a side that is not staged. `finish_loads` does the rest.
template <class Group, class Reader>
TILEFFT_INLINE auto fetch_lines(const Group& group, const Reader& line) {
  const auto fetch = [&](int k) { return line.fetch(k); };
  return tile::load_tile(group.block, SourceWindow<Group, decltype(fetch)>{fetch});
}

template <class Group>
TILEFFT_INLINE auto fetch_lines(const Group& group) {
  return fetch_lines(group, group.own_reader());
}

template <class Group>
TILEFFT_INLINE auto load_lines(const Group& group) {
  using Site = typename Group::Site;
  if constexpr (Site::kernel.load.used) {
    load_staged(group);
    return tile::load_shared<typename Group::Input, Site::kernel.load.layout>(group.block,
                                                                              group.shared);
  } else if constexpr (Site::kernel.form.source.chain.trend_terms > 0 ||
                       Site::kernel.form.source.map.chirped > 0) {
    // A trend needs the whole line, and a chirp is best computed while the loads are in flight.
    const auto line = group.own_reader();
    return finish_loads<Site>(group.block, line, fetch_lines(group, line), group.shared);
  } else {
    const auto line = group.own_reader();
    return tile::load_tile(group.block, SourceWindow<Group, decltype(line)>{line});
  }
}

}  // namespace tilefft::kernels
