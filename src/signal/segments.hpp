// The one description that every kind of spectrum's options come down to, and how it cuts a signal.
#pragma once

#include "tilefft/spectra.hpp"

namespace tilefft {

struct SpectrumJob {
  enum class Value { power, cross, magnitude, complex, angle, phase };
  enum class Over { mean, median, each };

  explicit SpectrumJob(const MeanSpectrumOptions& options);
  explicit SpectrumJob(const WelchOptions& options, Value kind = Value::power);
  explicit SpectrumJob(const SpectrogramOptions& options);

  /// What an error calls the segment's length.
  std::string_view segment_name = "nperseg";
  WindowFunction window;
  std::optional<std::int64_t> segment;
  /// The first of these three that is set gives the hop. The last divides a segment to give the
  /// overlap, and with 0 there is none.
  std::optional<std::int64_t> hop;
  std::optional<std::int64_t> overlap;
  int overlap_divisor = 0;
  std::optional<std::int64_t> nfft;
  Detrend detrend;
  bool one_sided = true;
  std::optional<Scaling> scaling;
  double fs = 1;
  int axis;
  Value value;
  Over over = Over::mean;
  int workers = 1;

  bool operator==(const SpectrumJob&) const = default;

  /// `axis`, counted from 0 up.
  int axis_of(const View& signal) const;

  /// Checks the job too. Only the signal's shape and type are read.
  SpectrumInfo info(const View& signal) const;
};

/// The type and the shape that two signals are both given: the longer length, and the channels
/// broadcast.
View common_layout(const View& x, const View& y, const SpectrumJob& job);

}  // namespace tilefft
