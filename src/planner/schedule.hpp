// Turns a problem into passes over memory: at most one per axis, and never a transpose.
//
// Between passes the data lives in the output wherever it fits, and otherwise in scratch, so the
// input is only read and nothing outside the output is written. A job that needs scratch runs in
// chunks of its batch, which bounds the scratch.
#pragma once

#include "planner/hardware.hpp"
#include "planner/pass.hpp"
#include "problem/problem.hpp"

namespace tilefft {

/// Passes that run on each of a set of equal chunks. In `chunks`, the source lane is the input and
/// the sink lane the output.
struct Sweep {
  Batch chunks;
  std::vector<Pass> passes;
};

struct Schedule {
  /// None for an empty batch, and a second one for a last, shorter chunk.
  std::vector<Sweep> sweeps;
  std::size_t scratch_bytes = 0;
  /// Set where a job planned in place uses its input as working space.
  bool writes_input = false;

  std::int64_t bytes_moved() const;
};

/// `hardware` is null for the CPU.
Schedule make_schedule(const Problem& problem, const Hardware* hardware);

/// Whether both pointers are aligned as `LineSide::paired` assumes.
bool is_paired(const Problem& problem, const void* input, const void* output);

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
};

/// Calls `run(launch)` for every pass of every chunk, in order.
template <class Run>
void for_each_launch(const Schedule& schedule, const PerBuffer<char*>& buffers, const Run& run) {
  std::size_t first = 0;
  for (const Sweep& sweep : schedule.sweeps) {
    for (long_index chunk = 0; chunk < sweep.chunks.count; ++chunk) {
      Offsets origin = sweep.chunks.offsets_of(chunk);
      const PerBuffer<long_index> starts{{origin[Lane::source], origin[Lane::sink], 0}};
      std::size_t index = first;
      for (const Pass& pass : sweep.passes) {
        origin.at[Lane::source] = starts[pass.source];
        origin.at[Lane::sink] = starts[pass.sink];
        if (!pass.is_empty())
          run(Launch{index, pass, buffers[pass.source], buffers[pass.sink], origin});
        ++index;
      }
    }
    first += sweep.passes.size();
  }
}

}  // namespace tilefft
