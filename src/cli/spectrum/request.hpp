// What `tilefft spectrum` is asked to do.
#pragma once

#include "cli/device_choice.hpp"
#include "cli/spectrum/read/source.hpp"
#include "tilefft/spectra.hpp"

namespace tilefft::cli {

struct SpectrumRequest {
  std::optional<std::string> input;
  bool demo = false;
  ReadOptions reading;
  /// Pairs of channels are the real and imaginary parts of one.
  bool iq = false;
  std::optional<std::int64_t> samples;
  std::optional<double> rate;

  std::int64_t segment = 1024;
  std::optional<std::int64_t> hop;
  std::optional<std::int64_t> nfft;
  /// As typed, and as understood.
  std::string window_text = "hann";
  WindowFunction window;
  /// Nothing stands for Welch's density.
  std::optional<Of> of;
  std::optional<Detrend> detrend;
  std::optional<Scaling> scaling;

  std::optional<std::string> csv;
  std::optional<std::string> npy;
  std::optional<std::string> plot;
  std::int64_t peaks = 5;
  bool log_frequency = false;
};

void run_spectrum(SpectrumRequest request, DeviceChoice device);

}  // namespace tilefft::cli
