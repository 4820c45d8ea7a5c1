// A plot's axis: where a value lies on it, and round values to mark.
#pragma once

#include <string>
#include <vector>

namespace tilefft::cli {

struct Axis {
  double low = 0;
  double high = 1;
  bool logarithmic = false;

  /// 0 at `low` and 1 at `high`.
  double fraction(double value) const;
  /// No more than about `most`.
  std::vector<double> ticks(int most) const;
};

/// The least of 1, 2 or 5 times a power of ten that is at least `size`.
double round_step(double size);

/// Hz, kHz, MHz or GHz.
struct FrequencyUnit {
  double hertz = 1;
  std::string name;

  static FrequencyUnit suited_to(double frequency);
  std::string with_name(double frequency, int digits) const;
};

}  // namespace tilefft::cli
