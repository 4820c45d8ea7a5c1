// Runs a job on frames that are one strided view, and takes its results to the output.
//
// Where the results are to be overlapped or gathered into bands, a GPU does that inside the pass if
// it can. Otherwise the frames go a chunk at a time through scratch, which on the CPU is small
// enough to stay in cache. Neighbouring chunks both transform the frames that overlap their border.
#pragma once

#include "runtime/backend.hpp"

namespace tilefft {

struct FrameJob {
  /// With one axis, counted from 0 up. Its arrays have the rank of the frames.
  Options options;
  Finish::Kind finish = Finish::Kind::none;
  /// For an overlap.
  std::int64_t hop = 0;
  FinishNumbers numbers{};

  int axis() const { return static_cast<int>(options.axes[0]); }
};

/// The addresses of one run.
struct FrameArrays {
  char* source;
  char* sink;
  /// For the first frame. `Operand::filter` has the weights.
  StepArrays steps;
  /// The ranges of the bands, or the edges of the signals.
  char* spare;
  char* scratch;
};

class FrameStage {
 public:
  /// These are layouts. With a finish, `sink` is the real output, and `results` what the frames
  /// would be, packed. Without, the two are the same.
  FrameStage(const FrameJob& job, const View& source, const View& results, const View& sink);

  std::size_t scratch_bytes() const;
  std::size_t table_bytes() const { return executor_->table_bytes(); }
  const Problem& problem() const { return executor_->problem(); }

  void run(const FrameArrays& arrays, Stream stream) const;

 private:
  bool fuse(const View& results);
  void cut_into_chunks(const View& results);
  Problem problem_of(const View& source, const View& sink) const;
  void run_chunk(const FrameArrays& arrays, std::int64_t index, char* room, Stream stream) const;
  void overlap(const FrameArrays& arrays, const View& chunk, const View& sink, const Dims& firsts,
               std::int64_t skipped, Stream stream) const;
  std::int64_t halo() const;
  std::int64_t step(int axis) const;
  std::int64_t chunks_along(int axis) const;

  FrameJob job_;
  View source_;
  View sink_;
  const Backend& backend_;
  /// The results of one chunk, if there are chunks.
  std::optional<View> chunk_;
  std::size_t chunk_bytes_ = 0;
  /// Over all the chunks.
  OperandArrays operands_;
  std::unique_ptr<const Executor> executor_;
};

/// Like a view, but with lines of `length` along `axis` that lie end to end.
View packed_lines(const View& like, int axis, std::int64_t length, void* data = nullptr);

/// Up to a multiple of what scratch is aligned to.
inline std::size_t whole_lines(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

}  // namespace tilefft
