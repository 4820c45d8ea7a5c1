// Walks a schedule over the arrays of one run.
#pragma once

#include "planner/schedule.hpp"
#include "runtime/arrays.hpp"

namespace tilefft {

/// One pass on one chunk.
struct Launch {
  /// Counts the launches of all loops.
  std::size_t index;
  const Pass& pass;
  const StepArrays& steps;
  char* source;
  char* sink;
  /// Of the chunk, in each operand.
  Offsets origin;
  /// The start of `Pass::second`, if the job has it.
  char* second;
  /// For a pass that sums; see `SumArguments`. A back end's own scratch starts at `spare`.
  bool first;
  bool last;
  char* carried;
  char* spare;
  /// The pass should take its items last to first: every other one does, so that each starts on
  /// what the one before has left in cache.
  bool backwards;
  /// For the back end to fill in: the spectrum of `Pass::chirp`.
  char* chirp = nullptr;
  /// If the pass starts a relay: the others, and `Buffer::counters`.
  std::vector<Launch> followers{};
  char* counters = nullptr;

  Passes passes() const { return {&pass, followers.size() + 1}; }

  template <class TableOf>
  void find_chirps(const TableOf& table_of) {
    chirp = table_of(pass);
    for (Launch& follower : followers) follower.chirp = table_of(follower.pass);
  }
};

/// The passes of a loop, on one of its chunks.
struct Chunk {
  std::size_t loop;
  const std::vector<Pass>& passes;
  /// `Launch::index` of the first.
  std::size_t index;
  const RunArrays& arrays;
  Offsets start;
  bool first;
  bool last;
  char* spare;

  Launch launch(std::size_t which) const {
    const Pass& pass = passes[which];
    const PerBuffer<long_index> starts{
        {start[Operand::source], start[Operand::sink], 0, start[Operand::second]}};
    Offsets origin = start;
    origin.at[Operand::source] = starts[pass.source];
    origin.at[Operand::sink] = starts[pass.sink];
    origin.at[Operand::second] = starts[pass.second];
    if (pass.filters_by_chirp()) origin.at[Operand::filter] = 0;
    return {index + which,
            pass,
            arrays.steps,
            arrays[pass.source],
            arrays[pass.sink],
            origin,
            arrays[pass.second],
            first,
            last,
            arrays[Buffer::carried],
            spare,
            which % 2 == 1 && !pass.sum().used};
  }
};

/// Calls `run(chunk)` for every chunk, in order. It fills in the regions of the scratch.
template <class Run>
void for_each_chunk(const Schedule& schedule, RunArrays& arrays, const Run& run) {
  char* const scratch = arrays[Buffer::scratch];
  for (const Buffer region : scratch_regions) arrays[region] = scratch + schedule.region_at[region];
  long_index summed = 0;
  for (long_index round = 0; round < schedule.rounds.count; ++round) {
    const Offsets start = schedule.rounds.offsets_of(round);
    std::size_t index = 0;
    for (const ChunkLoop& loop : schedule.loops) {
      for (long_index chunk = 0; chunk < loop.chunks.count; ++chunk) {
        const bool first = summed == 0;
        summed += loop.passes.back().terms.count;
        if (summed == schedule.term_count) summed = 0;
        run(Chunk{static_cast<std::size_t>(&loop - schedule.loops.data()), loop.passes, index,
                  arrays, start.plus(1, loop.chunks.offsets_of(chunk)), first, summed == 0,
                  scratch + schedule.scratch_bytes});
      }
      for (const Pass& pass : loop.passes) index += pass.relay.followers == 0 ? 1 : 0;
    }
  }
}

/// Calls `run(launch)` for every launch of every chunk, in order.
template <class Run>
void for_each_launch(const Schedule& schedule, RunArrays& arrays, const Run& run) {
  for_each_chunk(schedule, arrays, [&](const Chunk& chunk) {
    for (std::size_t i = 0, count = 0; i < chunk.passes.size(); ++i, ++count) {
      Launch launch = chunk.launch(i);
      launch.index = chunk.index + count;
      launch.backwards = count % 2 == 1 && !launch.pass.sum().used;
      launch.counters = arrays[Buffer::counters];
      while (chunk.passes[i].relay.followers > 0) launch.followers.push_back(chunk.launch(++i));
      if (!launch.pass.is_empty()) run(launch);
    }
  });
}

}  // namespace tilefft
