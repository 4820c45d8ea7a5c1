// Turns a problem into passes over memory: as few as it can, and never a transpose.
//
// Between passes the data lives in the output wherever it fits, and otherwise in scratch, so the
// input is only read and nothing outside the output is written. A job that needs scratch runs in
// chunks of its batch, which bounds the scratch.
#pragma once

#include "planner/pass.hpp"
#include "planner/pass_model.hpp"

namespace tilefft {

/// Passes that run on each of a set of equal chunks. In `chunks`, the source lane is the input and
/// the sink lane the output. Chunks that add to the same sums come one after another.
struct Sweep {
  Batch chunks;
  std::vector<Pass> passes;
};

struct Schedule {
  /// None for an empty batch, and a second one for a last, shorter chunk.
  std::vector<Sweep> sweeps;
  /// All the sweeps run for each of these in turn, so that a sum ends before the next begins.
  Batch rounds{1, {}, {BatchAxis{}}};
  /// In each sum.
  long_index term_count = 1;
  std::size_t scratch_bytes = 0;
  /// Where each of `scratch_regions` starts.
  PerBuffer<std::size_t> region_at;
  /// Set where a job planned in place uses its input as working space.
  bool writes_input = false;
  /// Set where a job planned out of place writes its output before it has read all its input.
  bool needs_output_apart = false;

  std::int64_t bytes_moved() const;
  std::int64_t chunk_count() const;
};

Schedule make_schedule(const Problem& problem, const PassModel& model);

/// Whether the pointers are all aligned as `LineSide::paired` assumes.
bool is_paired(const Problem& problem, const PerBuffer<char*>& buffers);

/// The pass for pointers that are not.
Pass without_pairing(Pass pass);

/// One pass on one chunk.
struct Launch {
  /// Counts the passes of all sweeps.
  std::size_t index;
  const Pass& pass;
  char* source;
  char* sink;
  /// Of the chunk, in each lane.
  Offsets origin;
  /// The start of `Pass::extra`, if the job has it.
  char* extra;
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
};

/// The passes of a sweep, on one of its chunks.
struct Chunk {
  const std::vector<Pass>& passes;
  /// `Launch::index` of the first.
  std::size_t index;
  const PerBuffer<char*>& buffers;
  Offsets start;
  bool first;
  bool last;
  char* spare;

  Launch launch(std::size_t which) const {
    const Pass& pass = passes[which];
    const PerBuffer<long_index> starts{
        {start[Lane::source], start[Lane::sink], 0, start[Lane::extra]}};
    Offsets origin = start;
    origin.at[Lane::source] = starts[pass.source];
    origin.at[Lane::sink] = starts[pass.sink];
    origin.at[Lane::extra] = starts[pass.extra];
    return {index + which,
            pass,
            buffers[pass.source],
            buffers[pass.sink],
            origin,
            buffers[pass.extra],
            first,
            last,
            buffers[Buffer::carried],
            spare,
            which % 2 == 1 && !pass.sum().used};
  }
};

/// Calls `run(chunk)` for every chunk, in order.
template <class Run>
void for_each_chunk(const Schedule& schedule, PerBuffer<char*> buffers, const Run& run) {
  char* const scratch = buffers[Buffer::scratch];
  for (const Buffer region : scratch_regions)
    buffers[region] = scratch + schedule.region_at[region];
  long_index summed = 0;
  for (long_index round = 0; round < schedule.rounds.count; ++round) {
    const Offsets start = schedule.rounds.offsets_of(round);
    std::size_t index = 0;
    for (const Sweep& sweep : schedule.sweeps) {
      for (long_index chunk = 0; chunk < sweep.chunks.count; ++chunk) {
        const bool first = summed == 0;
        summed += sweep.passes.back().terms.count;
        if (summed == schedule.term_count) summed = 0;
        run(Chunk{sweep.passes, index, buffers, start.plus(1, sweep.chunks.offsets_of(chunk)),
                  first, summed == 0, scratch + schedule.scratch_bytes});
      }
      index += sweep.passes.size();
    }
  }
}

/// Calls `run(launch)` for every pass of every chunk, in order.
template <class Run>
void for_each_launch(const Schedule& schedule, const PerBuffer<char*>& buffers, const Run& run) {
  for_each_chunk(schedule, buffers, [&](const Chunk& chunk) {
    for (std::size_t i = 0; i < chunk.passes.size(); ++i) {
      if (!chunk.passes[i].is_empty()) run(chunk.launch(i));
    }
  });
}

}  // namespace tilefft
