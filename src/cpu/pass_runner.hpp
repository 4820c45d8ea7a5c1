// One way to run a pass of one axis.
#pragma once

#include <string>

#include "planner/schedule.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class PassRunner {
 public:
  PassRunner() = default;
  PassRunner(const PassRunner&) = delete;
  PassRunner& operator=(const PassRunner&) = delete;
  virtual ~PassRunner() = default;

  /// The reals of working space that `run` needs, for all its threads.
  virtual std::size_t work_size() const = 0;
  virtual std::string describe() const = 0;

  /// The launch's pass has the lines that the runner was made for, in any number.
  virtual void run(const Problem& problem, const Launch& launch, Real* work) const = 0;
};

}  // namespace tilefft::cpu_backend
