// A column of times is not a channel: it gives the sample rate, and shows gaps in the recording.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tilefft::cli {

/// "t", "Time (ms)", "timestamp" and the like.
bool is_time_name(std::string_view name);

/// From a word in a column's name or unit, such as the "ms" of "time_ms".
std::optional<double> seconds_per_unit(std::string_view words);

/// The steps from one row to the next, in constant memory.
class Steps {
 public:
  struct Step {
    double size;
    std::int64_t line = 0;
  };

  /// A value that is not finite counts as a row, with no value.
  void add(double value, std::int64_t line);

  bool mostly_rise() const { return rises_ > 8 * falls_; }
  bool rise_evenly() const;
  bool count_by_one() const { return least_.size == 1 && most_.size == 1; }
  double mean() const { return (last_ - first_) / static_cast<double>(last_row_ - first_row_); }
  /// The step furthest from the mean.
  Step oddest() const { return most_.size - mean() >= mean() - least_.size ? most_ : least_; }
  /// In Hz, with no more digits than the times, which are rounded, can vouch for.
  double rate(double seconds_per_unit) const;

 private:
  double first_ = NAN;
  double last_ = NAN;
  std::int64_t rows_ = 0;
  std::int64_t first_row_ = 0;
  std::int64_t last_row_ = 0;
  std::int64_t rises_ = 0;
  std::int64_t falls_ = 0;
  Step least_{HUGE_VAL};
  Step most_{-HUGE_VAL};
};

}  // namespace tilefft::cli
