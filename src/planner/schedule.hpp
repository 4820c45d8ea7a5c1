// Turns a problem into passes over memory: as few as it can, and never a transpose.
//
// Between passes the data lives in the output wherever it fits, and otherwise in scratch, so the
// input is only read and nothing outside the output is written. A job that needs scratch runs in
// chunks of its batch, which bounds the scratch.
#pragma once

#include "planner/pass.hpp"
#include "planner/pass_model.hpp"

namespace tilefft {

/// Passes that run on each of a set of equal chunks. In `chunks`, the source operand is the input
/// and the sink operand the output. Chunks that add to the same sums come one after another.
struct ChunkLoop {
  Batch chunks;
  std::vector<Pass> passes;
};

struct Schedule {
  /// None for an empty batch, and a second one for a last, shorter chunk. A job in blocks has
  /// those of each of its pieces.
  std::vector<ChunkLoop> loops;
  /// All the loops run for each of these in turn, so that a sum ends before the next begins.
  Batch rounds{1, {}, {BatchAxis{}}};
  /// In each sum.
  long_index term_count = 1;
  std::size_t scratch_bytes = 0;
  /// The job's, or the usual one. One batch item may need more.
  std::size_t scratch_limit = 0;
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

/// The pass for pointers that are not aligned as `LineSide::paired` assumes.
Pass without_pairing(Pass pass);

}  // namespace tilefft
