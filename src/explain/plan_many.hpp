// Plan-many arguments with their defaults filled in. In transform b, element (x, y) lies at
// b * distance + (x * embed[1] + y) * stride, and likewise at other ranks.
#pragma once

#include "problem/layout.hpp"
#include "tilefft/explanation.hpp"

namespace tilefft::explaining {

struct ManySide {
  /// 'i' or 'o', as the arguments' names start.
  char letter = 'i';
  const char* name = "";
  /// Whether this is the real or the complex side of a real transform.
  bool is_real = false;
  bool is_halved = false;
  /// Of one transform, on this side.
  Dims lengths;
  /// What a NULL embed stands for.
  Dims packed;
  bool is_null = false;
  Dims embed;
  std::int64_t stride = 1;
  std::int64_t distance = 0;
  std::optional<std::int64_t> length;
  /// Its first axis is the batch.
  Layout layout;

  /// The elements from the lowest to the highest.
  std::int64_t span() const { return (layout.end - layout.lowest) / size_of(layout.dtype); }
};

struct ManyJob {
  /// Throws for numbers that describe no layout at all.
  explicit ManyJob(const PlanMany& arguments);

  PlanMany given;
  /// Whether the strides only fill the places that cuFFT ignores, as in `NULL, 1, 0`.
  bool has_placeholders = false;
  ManySide input;
  ManySide output;
};

/// Fills in `mistakes` and `reminders`.
void add_findings(const ManyJob& job, Explanation& explanation);

}  // namespace tilefft::explaining
