// Plan-many arguments as a user gave them, with their defaults filled in.
#pragma once

#include "problem/layout.hpp"
#include "problem/plan_many.hpp"
#include "tilefft/explanation.hpp"

namespace tilefft::explaining {

struct ManySide : ManyLayout {
  using ManyLayout::ManyLayout;

  /// 'i' or 'o', as the arguments' names start.
  char letter = is_input ? 'i' : 'o';
  const char* name = is_input ? "input" : "output";
  bool is_null = false;
  std::int64_t stride = strides.back();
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
