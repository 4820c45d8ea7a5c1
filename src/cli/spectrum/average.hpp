// Streams a source through the library's accumulator, in double precision: the density of a weak
// signal underflows in single.
#pragma once

#include "cli/spectrum/request.hpp"

namespace tilefft::cli {

/// Of a padded segment over all channels. Memory grows with this, and not with the stream.
inline constexpr std::int64_t most_points = 1 << 22;

struct Spectrum {
  /// Printable.
  std::string name;
  SpectrumRequest request;
  Signal signal;
  /// Of each channel.
  std::int64_t samples = 0;
  Device device;
  SpectrumInfo info;
  /// In SciPy's order, with the channels of a bin together.
  std::vector<double> values;

  std::int64_t bins() const { return info.shape[0]; }
  std::int64_t channels() const { return info.shape[1]; }
  /// Doubles in one value.
  int parts() const { return request.of == Of::complex ? 2 : 1; }
  const double* at(std::int64_t bin, std::int64_t channel) const {
    return &values[(bin * channels() + channel) * parts()];
  }
};

Spectrum average_spectrum(Source& source, const std::filesystem::path& input,
                          const SpectrumRequest& request, DeviceChoice device);

}  // namespace tilefft::cli
