// One row of a benchmark: a job, done by tilefft, by each peer and by a plain copy.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "support/reference.hpp"
#include "task.hpp"

namespace tilefft::bench {

using testing::Job;

struct Case {
  std::string name;
  Job job;
};

/// One way to do a job. A library may enter several; the report keeps its fastest.
struct Contender {
  std::string library;
  std::string method;
  std::size_t scratch_bytes = 0;
  std::function<void()> run;
  /// Where the result lands, if not in the job's output.
  View result{};
  /// Restores an input that `run` destroys, before the run that is checked. It is not timed.
  std::function<void()> prepare{};
};

/// What a row needs of its device.
struct Bench {
  std::function<double(const std::function<void()>&)> milliseconds;
  /// The elements of a view, in C order.
  std::function<testing::Values(const View&)> read;
  /// The relative L2 distance of the first view from the second, over all their elements.
  std::function<double(const View&, const View&)> distance;
  /// Fills memory with NaN.
  std::function<void(const View&)> poison;
  std::function<void(void*, const void*, std::size_t)> copy;
  /// A contender is timed no further once its times add up to this, and it has three.
  double enough_milliseconds = std::numeric_limits<double>::infinity();
  /// The most points that are compared with the reference, which is slow.
  std::int64_t sample_points = 1 << 14;
};

/// Checks every contender's output, then times them all in turns. `job`'s views point at packed
/// data, and the first contender is tilefft. Throws if that one is wrong. A peer that is wrong is
/// timed all the same, and marked. Only the timing waits for the turn.
nlohmann::json measure_row(const Case& row, const Bench& bench,
                           const std::vector<Contender>& contenders, const Turn& turn = {});

Contender tilefft_contender(const Job& job);

std::size_t packed_bytes(const View& view);

/// The relative L2 distance within which two results agree.
double tolerance_of(DType type);

double median(std::vector<double> values);

/// The memory of a job's two views, which it points at it.
struct Operands {
  Operands(Job& job, Device device);

  Memory input;
  Memory output;
};

}  // namespace tilefft::bench
