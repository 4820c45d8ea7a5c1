// Runs this rank's part of a stage, and puts each result where its next owner will find it: in that
// rank's memory, or in a message.
#pragma once

#include <functional>
#include <span>

#include "distributed/local_stage.hpp"

namespace tilefft::distributed {

/// The results in `box` go to `view`.
struct Target {
  Box box;
  View view;
};

/// Some lines of a stage. The targets tile their results, and have no pointers when planning.
struct Round {
  Box results;
  std::vector<Target> targets;
};

struct RunContext {
  Stream stream;
  Scratch scratch;
  /// To call now and then while the CPU computes.
  const std::function<void()>& poll;
  const Arrays& arrays;
};

class Scatter {
 public:
  Scatter() = default;
  Scatter(const Scatter&) = delete;
  Scatter& operator=(const Scatter&) = delete;
  virtual ~Scatter() = default;

  virtual std::size_t scratch_bytes() const = 0;
  /// For one of the rounds that it was made for, which is not empty.
  virtual void run(const Round& round, void* source, const RunContext& context) = 0;
};

std::unique_ptr<Scatter> make_scatter(const LocalStage& stage, std::span<const Round> rounds,
                                      bool leaves_the_rank);

/// Transforms as much as stays in cache, and copies that out. For the CPU.
std::unique_ptr<Scatter> make_cached_scatter(const LocalStage& stage,
                                             std::span<const Round> rounds);
/// Stores from within the last pass. For a GPU; it also runs on the CPU, slowly.
std::unique_ptr<Scatter> make_fused_scatter(const LocalStage& stage, std::span<const Round> rounds);
/// Its store step. `cut_axes` has a bit for each axis along which the targets differ.
Step scattering_store(DType type, int rank, int cut_axes, void* table);

}  // namespace tilefft::distributed
