// A spectrum as people look at it, on the terminal or in a plot: in decibels, in ascending
// frequency, with its peaks and its labels.
#pragma once

#include "cli/spectrum/average.hpp"
#include "cli/spectrum/write/axis.hpp"

namespace tilefft::cli {

struct Peak {
  double frequency = 0;
  double decibels = 0;
  /// Before it is put in decibels.
  double value = 0;
};

/// The bins that fall in one column of a picture.
struct Slice {
  /// Of its first bin, from 0 to 1.
  double x = 0;
  double least = 0;
  double most = 0;
};

class Levels {
 public:
  /// Channels past these have no colour or peaks of their own.
  static constexpr std::int64_t most_named = 8;

  explicit Levels(const Spectrum& spectrum);

  /// Strongest first, at most `--peaks`.
  std::vector<Peak> peaks(std::int64_t channel) const;
  /// Over the channels from `first` up to `last`, and clamped to `level_axis`. A column that has no
  /// bin, or only NaN, has no slice.
  std::vector<Slice> slices(std::int64_t first, std::int64_t last, int columns) const;

  /// What stands in a picture's place if no level is finite; otherwise empty.
  std::string nothing_to_draw;
  Axis frequency_axis;
  Axis level_axis;
  FrequencyUnit unit;
  std::string frequency_label;
  std::string quantity;
  std::string level_unit;
  /// How the signal was cut.
  std::string method;

 private:
  double size(std::int64_t place, std::int64_t channel) const;
  double decibels(double size) const;
  void choose_level_axis();
  void choose_labels();

  const Spectrum& spectrum_;
  /// Ascending. A "place" is an index into these.
  std::vector<double> frequencies_;
  std::int64_t lowest_bin_ = 0;
};

}  // namespace tilefft::cli
