// Finds the tone in each of two interleaved channels of 16-bit samples.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include <tilefft/tilefft.hpp>

int main() {
  constexpr int rate = 48000;
  constexpr double tones[2] = {1500, 6000};
  std::vector<std::int16_t> samples(2 * rate);
  for (int i = 0; i < 2 * rate; ++i) {
    const int frame = i / 2;
    samples[i] = static_cast<std::int16_t>(
        1000 * std::sin(2 * std::numbers::pi * tones[i % 2] * frame / rate));
  }

  // Time is the last axis of this view, so each channel's spectrum is a row.
  const tilefft::View signal{samples.data(), {2, rate}, {1, 2}};
  const tilefft::WelchOptions options{.fs = rate, .nperseg = 1024};
  const tilefft::SpectrumInfo info = tilefft::welch_info(signal, options);
  const std::int64_t bins = info.shape[1];
  std::vector<float> density(2 * bins);
  tilefft::welch(signal, {density.data(), info.shape}, options);

  for (int channel = 0; channel < 2; ++channel) {
    const auto row = density.begin() + channel * bins;
    const double peak = info.frequencies()[std::max_element(row, row + bins) - row];
    std::printf("channel %d peaks at %g Hz\n", channel, peak);
    if (peak != tones[channel]) return 1;
  }
}
