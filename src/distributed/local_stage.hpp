// This rank's part of a stage, which runs a piece at a time on plans of one device.
#pragma once

#include "distributed/route.hpp"

namespace tilefft::distributed {

/// The arrays of the steps and of the filter.
Arrays arrays_of(const tilefft::Options& options);

struct LocalStage {
  /// With no axes if it only copies, or only runs steps. Its arrays broadcast to the boxes below.
  tilefft::Options options;
  /// With no pointer. It holds `before`.
  View source;
  Box before;
  DType result_type;

  bool only_copies() const;
  bool is_batch(int axis) const;
  /// What the results in a box are made from, which has the transformed axes whole.
  View source_of(const Box& results, void* data) const;
  /// The part of an array that those results meet.
  View part_of(View array, const Box& results) const;
};

/// The plans of a stage, by the layouts of their pieces, of which it has few.
class StagePlans {
 public:
  /// Makes the plan for those results, and their `sink`, unless it has one. A `last_step` follows
  /// the stage's own, and its `variant` tells it from others.
  void add(const LocalStage& stage, const Box& results, const View& sink,
           const std::optional<Step>& last_step = {}, int variant = 0);

  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// `arrays` are the whole job's. Threads may call it at once.
  void run(const LocalStage& stage, const Box& results, void* source, const View& sink,
           const Arrays& arrays, Stream stream, Scratch scratch, int variant = 0) const;

 private:
  struct Entry {
    View from;
    View to;
    int variant;
    tilefft::Plan plan;
  };

  const Entry* find(const View& from, const View& to, int variant) const;

  std::vector<Entry> entries_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace tilefft::distributed
