// A column of times is not a channel: it gives the sample rate, and shows gaps in the recording.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "cli/words.hpp"

namespace tilefft::cli {

/// A double cannot tell one nanosecond since 1970 from the next.
using Time = long double;

struct Column {
  std::size_t index = 0;
  /// Printable, and empty without a header. The unit is from a row below the names.
  std::string name{}, unit{};
  bool is_setting = false, is_time = false, has_stamps = false;
  /// The first is NaN for a unit that is not known. Nine rises in ten are within the second.
  double seconds_per_unit = NAN, usual_step = HUGE_VAL;

  std::string label() const {
    return fmt::format("column {}{}", index + 1, name.empty() ? "" : " (" + in_quotes(name) + ')');
  }
};

/// A date, a time of day or both, in seconds, and NaN for anything else.
Time parse_stamp(std::string_view cell, bool month_first);
bool is_stamp(std::string_view cell);
bool is_time_name(std::string_view name);
/// Of the unit in a name such as "time_ms". Nothing if it has none, and NaN if that is not known.
std::optional<double> seconds_per_unit(std::string_view name);

/// The steps from one row's time to the next, in bounded memory. Gaps do not count in the rate.
class Steps {
 public:
  explicit Steps(const Column& clock) : usual_(clock.usual_step), are_stamps_(clock.has_stamps) {}
  /// NaN counts as a row, with no time.
  void add(Time time, std::int64_t line);

  double mean() const { return static_cast<double>(sum_.time / sum_.rows); }
  /// Why no one rate fits, and what is odd although one does. Both are empty for even steps.
  std::string fault() const;
  std::string oddity() const;
  /// In Hz, with no more digits than the times, which are rounded, can vouch for.
  double rate(double seconds_per_unit) const;
  /// Of two readings of the same dates, the right one fits more rows, or else jumps less.
  auto misfit() const { return std::pair(untimed_, std::max(most_.step, -least_.step)); }

 private:
  /// A step and its line, after so much time and so many rows outside gaps.
  struct Mark {
    double step = 0;
    std::int64_t line = 0, rows = 0;
    Time time = 0;
  };

  /// `spread_` is between the least and the most of the steps outside gaps.
  double usual_, spread_ = 0;
  bool are_stamps_;
  Time last_ = NAN;
  std::int64_t rows_since_last_ = 0, untimed_ = 0, gaps_in_a_row_ = 0, changes_ = 0, stride_ = 1;
  /// The step in `sum_` is the longest that is no gap.
  Mark sum_, least_{HUGE_VAL}, most_{-HUGE_VAL}, first_gap_;
  /// Every `stride_`th place where the step changes.
  std::vector<Mark> marks_{Mark{}};
};

}  // namespace tilefft::cli
