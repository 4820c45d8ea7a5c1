// A job as plain data, and seeded random ones.
#pragma once

#include <string>

#include "tilefft/tilefft.hpp"

namespace tilefft::testing {

struct Job {
  /// Layouts: the pointers are null.
  View input;
  View output;
  /// `kind` and `direction` are set, and `axes` lists the axes from 0 up.
  Options options;
  bool in_place = false;
  /// Starts the views between two complex elements.
  bool misaligned = false;
  int seed = 0;
  std::optional<View> second{};
  /// Added to both parts of each random sample.
  double level = 0;
};

/// Packed, in C order. `shape` is the input's. Like a random job, it compiles its kernels unless
/// the options say otherwise.
Job packed_job(DType input_type, const Dims& shape, Options options);

struct JobTraits {
  /// Allows prime factors above 13.
  bool any_length = false;
  /// Adds a size, an offset and a crop.
  bool windows = false;
  /// Adds load and store steps, narrow types and sometimes a filter. Their arrays have no data.
  bool fused = false;
  /// Adds a reduce, and sometimes a second input and a detrend.
  bool summed = false;
  /// A DCT or a DST.
  bool trig = false;
  /// Makes one batch axis as long as fits in so many elements, to fill vectors and tiles.
  std::int64_t filled_to = 0;
};

/// Any kind, direction, norm, precision and subset of axes, on permuted, gapped, reversed,
/// broadcast or overlapping strides. The same on every machine.
Job random_job(int seed, JobTraits traits = {});

/// Adds a function of the first index to the real part.
Callback index_callback();

std::string to_string(const Job& job);

}  // namespace tilefft::testing
