// The order of a relay's blocks, and what each waits for.
//
// A relay runs several passes in one launch. Each block draws the next ticket, which names a pass
// and a part of a slice. The passes' tickets are dealt evenly, each pass some way behind the one
// before, so that it finds its slice written and still in L2. A block only ever waits for lower
// tickets, whose blocks have started. So any number of resident blocks gets through, in any order.
//
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/arguments.hpp"

namespace tilefft {

inline constexpr int max_relay_passes = 5;
/// Of each pass's arguments, which follow the `RelayOrder`.
inline constexpr int relay_alignment = 16;

/// The work of one ticket. The first and last tickets include some with none.
struct RelayTask {
  int pass = -1;
  unsigned slice = 0;
  /// Within the slice.
  unsigned block = 0;
};

/// A counter, and a value that it must have reached.
struct RelayGate {
  unsigned counter = 0;
  unsigned count = 0;
};

struct RelayOrder {
  struct Pass {
    /// Of one slice.
    unsigned blocks;
    /// How many of its first tickets have no work.
    unsigned lag;
    long_index slice_items;
    long_index source_slot_bytes;
    long_index sink_slot_bytes;
  };

  /// The first counter deals the tickets, and has a cache line to itself.
  static constexpr unsigned first_slice_counter = 32;

  unsigned* counters;
  unsigned slices;
  /// A slice takes over the counters and the scratch of the one this many before it.
  unsigned ring;
  /// The blocks of all passes for one slice.
  unsigned period;
  bool backwards;
  Pass passes[max_relay_passes];

  TILEFFT_INLINE static constexpr long_index counter_count(long_index ring, int pass_count) {
    return first_slice_counter + ring * pass_count;
  }

  /// Each pass takes its even share of the tickets that the passes before it have left.
  TILEFFT_INLINE constexpr RelayTask task_of(unsigned ticket, int pass_count) const {
    unsigned place = ticket % period;
    unsigned left = period;
    int pass = 0;
    for (; pass + 1 < pass_count; ++pass) {
      const unsigned blocks = passes[pass].blocks;
      const auto taken = static_cast<unsigned>((1ULL * place * blocks + left - 1) / left);
      if (1ULL * taken * left < (place + 1ULL) * blocks) {
        place = taken;
        break;
      }
      place -= taken;
      left -= blocks;
    }
    const Pass& own = passes[pass];
    const unsigned index = ticket / period * own.blocks + place;
    if (index < own.lag || index - own.lag >= slices * own.blocks) return {};
    return {pass, (index - own.lag) / own.blocks, (index - own.lag) % own.blocks};
  }

  /// What a task adds one to when it ends.
  TILEFFT_INLINE constexpr unsigned counter_of(int pass, unsigned slice) const {
    return first_slice_counter + pass * ring + slice % ring;
  }

  /// A task waits for its slice of the pass before. In the first pass it waits until the last has
  /// left its place in the ring.
  TILEFFT_INLINE constexpr RelayGate gate_of(const RelayTask& task, int pass_count) const {
    const int pass = task.pass > 0 ? task.pass - 1 : pass_count - 1;
    const unsigned rounds = task.slice / ring + (task.pass > 0 ? 1 : 0);
    return {counter_of(pass, task.slice), rounds * passes[pass].blocks};
  }

  TILEFFT_INLINE constexpr bool is_awaited(const RelayTask& task, int pass_count) const {
    return task.pass + 1 < pass_count || task.slice + ring < slices;
  }
};

}  // namespace tilefft
