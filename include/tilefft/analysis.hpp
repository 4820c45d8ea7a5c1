// More of scipy.signal, with its values. Each works along one axis, and the others are batch.
#pragma once

#include "tilefft/spectra.hpp"

namespace tilefft {

struct AxisOptions {
  int axis = -1;
  /// As `Options::workers`.
  int workers = 1;
};

/// The analytic signal of a real one, which is padded or cut to the output's length.
TILEFFT_API void hilbert(const View& signal, const View& output, const AxisOptions& options = {},
                         Stream stream = nullptr);

/// To the output's length, as a periodic signal. A `window` weights the spectrum, with its middle
/// on frequency 0.
TILEFFT_API void resample(const View& signal, const View& output, const AxisOptions& options = {},
                          const std::optional<WindowFunction>& window = {},
                          Stream stream = nullptr);

/// The z-transform at `a` / `w`^k, for each k of the output. By default `w` goes once round the
/// circle.
TILEFFT_API void czt(const View& signal, const View& output,
                     std::optional<std::complex<double>> w = {}, std::complex<double> a = 1,
                     const AxisOptions& options = {}, Stream stream = nullptr);

/// The spectrum at frequencies from `first` on that are `step` apart, in cycles per sample.
TILEFFT_API void zoom_fft(const View& signal, const View& output, double first, double step,
                          const AxisOptions& options = {}, Stream stream = nullptr);

/// `welch` of one segment: the whole signal, or its first `nfft` samples.
TILEFFT_API SpectrumInfo periodogram(const View& signal, const View& output,
                                     const WelchOptions& options = {.window = {"boxcar"}},
                                     Stream stream = nullptr);

/// |`csd`|^2 over the product of the two signals' `welch`. They have one shape and one type, and
/// the output is as `welch`'s.
TILEFFT_API SpectrumInfo coherence(const View& x, const View& y, const View& output,
                                   const WelchOptions& options = {}, Stream stream = nullptr);

}  // namespace tilefft
