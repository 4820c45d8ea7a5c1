// The kernel for one pass. For each of its axes the block takes its lines a group at a time, and
// loads, transforms and stores them. It reaches its threads only through `Block`, so the same text
// runs on the host in the tests.
#pragma once

#include "gpu/kernels/core.hpp"
#include "gpu/kernels/load.hpp"
#include "gpu/kernels/rader_stages.hpp"
#include "gpu/kernels/store.hpp"

namespace tilefft::kernels {

/// A group that is taken by value costs some kernels registers.
template <class Group>
TILEFFT_INLINE void run_turn(Group&& group) {
  group.before_loads();
  if constexpr (Group::method == Method::rader) {
    // Its permutation is in shared memory, where a staged side has the lines anyway.
    load_staged(group);
    transform_by_rader(group);
    store_staged(group);
  } else {
    const auto points = load_lines(group);
    group.after_loads();
    store_lines(group, transform_lines(group, points));
    finish_lines(group);
  }
}

/// The same, for lines whose loads an earlier turn has issued.
template <class Group, class Tile>
TILEFFT_INLINE void run_turn(Group&& group, Tile fetched) {
  const auto points =
      finish_loads<typename Group::Site>(group.block, group.own_reader(), fetched, group.shared);
  group.after_loads();
  store_lines(group, transform_lines(group, points));
}

template <int Axis = 0, class Spec, class Block, class Callbacks>
TILEFFT_INLINE void run_pass(const BlockContext<Spec, Block, Callbacks>& context) {
  using Site = LineSite<Spec, Axis, Block, Callbacks>;
  constexpr LineForm form = Site::kernel.form;
  using Group = LineGroup<Site, Block>;
  // The last block of a grid, or of a cluster, may run out of lines early.
  const auto has_turn = [&](int turn) {
    return turn < Site::turns && (turn == 0 || Site(context, turn).has_line(0));
  };
  if constexpr (Site::kernel.loads_ahead) {
    auto next = fetch_lines(Group(context.block, Site(context, 0), form));
    TILEFFT_NO_UNROLL
    for (int turn = 0; has_turn(turn); ++turn) {
      const auto fetched = next;
      if (has_turn(turn + 1))
        next = fetch_lines(Group(context.block, Site(context, turn + 1), form));
      run_turn(Group(context.block, Site(context, turn), form), fetched);
    }
  } else {
    TILEFFT_NO_UNROLL
    for (int turn = 0; has_turn(turn); ++turn)
      run_turn(Group(context.block, Site(context, turn), form));
  }
  Site::finish(context.block);
  if constexpr (Axis + 1 < Spec::kernel.lines.size) run_pass<Axis + 1>(context);
}

}  // namespace tilefft::kernels
