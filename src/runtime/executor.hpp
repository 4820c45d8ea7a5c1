// What a back end makes of a problem. It is immutable, so threads can share it.
#pragma once

#include <string>

#include "runtime/direct.hpp"
#include "runtime/launch.hpp"
#include "tilefft/view.hpp"

namespace tilefft {

class Executor {
 public:
  Executor(Problem problem, Schedule schedule)
      : problem_(std::move(problem)), schedule_(std::move(schedule)) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  const Problem& problem() const { return problem_; }
  const Schedule& schedule() const { return schedule_; }

  /// The schedule's scratch, and any that the back end adds.
  virtual std::size_t scratch_bytes() const = 0;

  /// What it holds on its device.
  virtual std::size_t table_bytes() const {
    std::size_t bytes = 0;
    for (const ChunkLoop& loop : schedule_.loops) {
      for (const Pass& pass : loop.passes)
        bytes = std::max<std::size_t>(bytes, pass.chirp.padded * pass.complex_bytes());
    }
    return bytes;
  }

  /// How a pass of the first loop is run.
  virtual std::string describe(std::size_t pass) const = 0;

  /// The operands have been checked against the problem. If the scratch is null, the back end
  /// finds its own.
  virtual void run(RunArrays& arrays, Stream stream) const = 0;

  /// If set, does the same for a job of one input that needs no scratch, in less time.
  Direct direct;

 private:
  Problem problem_;
  Schedule schedule_;
};

}  // namespace tilefft
