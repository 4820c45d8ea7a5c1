// The short-time Fourier transform, its inverse and mel spectrograms, with the values of torch.stft
// and torch.istft. Time is the last axis of a signal, and its spectra end in (bins, frames). They
// are quickest where each frame's bins are contiguous.
#pragma once

#include "tilefft/frames.hpp"
#include "tilefft/window_function.hpp"

namespace tilefft {

struct StftOptions {
  std::int64_t n_fft = 512;
  /// Defaults to a quarter of `n_fft`.
  std::optional<std::int64_t> hop{};
  /// Of the window, which lies in the middle of a frame. Defaults to `n_fft`.
  std::optional<std::int64_t> window_length{};
  WindowFunction window{"boxcar"};
  /// Pads the signal by half of `n_fft` on each side, so that frame t is centred on sample t hop.
  bool center = true;
  PadMode pad_mode = PadMode::reflect;
  /// Divides the spectra by the root of `n_fft`.
  bool normalized = false;
  /// Keeps half the bins of a real signal.
  bool onesided = true;
  /// 1 or 2 gives |X| or |X|^2. For a mel spectrogram the default is 2.
  std::optional<int> power{};
  /// As `Options::workers`.
  int workers = 1;

  bool operator==(const StftOptions&) const = default;
};

/// Only the signal's shape and type are read.
TILEFFT_API Dims stft_shape(const View& signal, const StftOptions& options);

TILEFFT_API void stft(const View& signal, const View& spectra, const StftOptions& options,
                      Stream stream = nullptr);

/// The signal may have any length: it is cut, or ends in zeros. Its type says whether it is real.
TILEFFT_API void istft(const View& spectra, const View& signal, const StftOptions& options,
                       Stream stream = nullptr);

/// `filters` (bands, bins) times the powers of `stft`, or with a floor log(max(that, floor)). The
/// output ends in (bands, frames). It is quick where each band has few weights that are not 0.
TILEFFT_API void mel_spectrogram(const View& signal, const View& filters, const View& output,
                                 const StftOptions& options, std::optional<double> log_floor = {},
                                 Stream stream = nullptr);

/// Throws if, under some of `length` samples, the windows of so many frames are all but 0.
TILEFFT_API void check_invertible(const std::vector<double>& window, std::int64_t hop,
                                  std::int64_t frames, std::int64_t before, std::int64_t length);

}  // namespace tilefft
