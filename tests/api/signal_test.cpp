// The short-time transforms and the smaller functions of the toolbox, against their definitions.
#include <numbers>

#include "support/check.hpp"

namespace tilefft::testing {
namespace {

constexpr long double two_pi = 2 * std::numbers::pi_v<long double>;

class Signals : public EveryBackEnd {
 protected:
  static Array noise(DType type, const Dims& shape, int seed = 1) {
    return {type, shape, device(), random_values(View(nullptr, type, shape), seed)};
  }
};

Exact sample_of(const Values& signal, std::int64_t n, PadMode mode) {
  const std::int64_t length = std::ssize(signal);
  if (n >= 0 && n < length) return signal[n];
  if (mode == PadMode::reflect) return signal[n < 0 ? -n : 2 * (length - 1) - n];
  if (mode == PadMode::replicate) return n < 0 ? signal.front() : signal.back();
  return mode == PadMode::circular ? signal[(n + length) % length] : 0;
}

/// As (bins, frames), for a Hamming window of 20 in 24 points, at a hop of 7.
Values spectra_of(const Values& signal, PadMode mode) {
  const std::vector<double> window = get_window({"hamming"}, 20);
  const std::int64_t frames = std::ssize(signal) / 7 + 1;
  Values spectra(13 * frames);
  for (std::int64_t t = 0; t < frames; ++t) {
    Values line(24);
    for (int i = 0; i < 20; ++i)
      line[2 + i] = Exact(window[i]) * sample_of(signal, 7 * t - 10 + i, mode);
    line = dft(line, Direction::forward);
    for (int k = 0; k < 13; ++k) spectra[k * frames + t] = line[k];
  }
  return spectra;
}

const StftOptions hamming{.n_fft = 24, .hop = 7, .window_length = 20, .window = {"hamming"}};

TEST_P(Signals, AnStftIsItsFramesTransformsAndItsInverseUndoesIt) {
  const Array signal = noise(DType::float64, {300});
  for (const PadMode mode :
       {PadMode::constant, PadMode::reflect, PadMode::replicate, PadMode::circular}) {
    StftOptions options = hamming;
    options.pad_mode = mode;
    const Array spectra(DType::complex128, stft_shape(signal.view, options), device());
    stft(signal.view, spectra.view, options);
    expect_values(spectra.read(), spectra_of(signal.read(), mode), 1e-14);
    const Array back(DType::float64, {300}, device(), {}, {-2});
    istft(spectra.view, back.view, options);
    expect_values(back.read(), signal.read(), 1e-14);
  }
}

TEST_P(Signals, AMelSpectrogramIsAProductWithThePowers) {
  const Array signal = noise(DType::float32, {300});
  Values weights(3 * 13);
  for (int k = 0; k < 13; ++k) weights[k / 7 * 13 + k] = 1 + k;
  const Array filters(DType::float32, {3, 13}, device(), weights);
  const Values spectra = spectra_of(signal.read(), PadMode::reflect);
  Values expected(3 * 43);
  for (int i = 0; i < 3 * 43; ++i) {
    long double sum = 0;
    for (int k = 0; k < 13; ++k)
      sum += weights[i / 43 * 13 + k].real() * std::norm(spectra[k * 43 + i % 43]);
    expected[i] = std::log(std::max(sum, 0.5L));
  }
  const Array bands(DType::float32, {3, 43}, device());
  mel_spectrogram(signal.view, filters.view, bands.view, hamming, 0.5);
  expect_values(bands.read(), expected);
}

TEST_P(Signals, WhatCannotBeFramedIsRefused) {
  const Array signal = noise(DType::float32, {10});
  const Array spectra = noise(DType::complex64, {13, 2});
  EXPECT_THAT([&] { stft(signal.view, spectra.view, hamming); },
              refuses("signal: its 10 samples", "needs 11"));
  EXPECT_THAT(
      [&] {
        istft(spectra.view, signal.view,
              {.n_fft = 24, .hop = 24, .window = {"hann"}, .center = false});
      },
      refuses("window", "cannot be inverted"));
  EXPECT_THAT([&] { istft(spectra.view, signal.view, {.n_fft = 20}); }, refuses("13 bins"));
  const Array filters = noise(DType::float32, {3, 12});
  const Array bands(DType::float32, {3, 6}, device());
  EXPECT_THAT([&] { mel_spectrogram(signal.view, filters.view, bands.view, {.n_fft = 8}); },
              refuses("weights", "(3, 5)"));
}

/// Sampled `count` times a period. The last wave is the highest that 16 samples can hold.
Values waves(int count, bool is_analytic, long double highest = 0) {
  Values values;
  for (int i = 0; i < count; ++i) {
    const long double phase = two_pi * i / count;
    const Exact value = std::polar(1.0L, 3 * phase + 1) + std::polar(0.5L, 5 * phase);
    values.push_back((is_analytic ? value : value.real()) + highest * std::cos(8 * phase));
  }
  return values;
}

TEST_P(Signals, HilbertGivesTheAnalyticSignal) {
  for (const int count : {16, 25}) {
    const Array output(DType::complex64, {count}, device());
    hilbert(Array(DType::float32, {count}, device(), waves(count, false)).view, output.view);
    expect_values(output.read(), waves(count, true));
  }
}

TEST_P(Signals, ResamplingKeepsTheWavesThatFit) {
  for (const DType type : {DType::float64, DType::complex128}) {
    const bool is_analytic = is_complex(type);
    for (const auto& [from, to] : {std::pair{16, 40}, {40, 16}, {17, 16}, {16, 16}, {17, 21}}) {
      const Array output(type, {to, 1}, device());
      resample(Array(type, {from, 1}, device(), waves(from, is_analytic, 0.25)).view, output.view,
               {.axis = 0});
      expect_values(output.read(), waves(to, is_analytic, 0.25), 1e-14);
    }
  }
}

TEST_P(Signals, AChirpZTransformIsItsSum) {
  const Array signal = noise(DType::complex128, {30});
  const auto sums = [&](Exact w, Exact a) {
    const Values x = signal.read();
    Values results(11);
    for (int k = 0; k < 11; ++k) {
      for (int n = 0; n < 30; ++n) results[k] += x[n] * std::pow(std::pow(w, k) / a, n);
    }
    return results;
  };
  const Array output(DType::complex128, {11}, device());
  const std::complex<double> w = std::polar(0.999, -0.2);
  czt(signal.view, output.view, w, {0, 1});
  expect_values(output.read(), sums(w, {0, 1}), 1e-13);
  zoom_fft(signal.view, output.view, 0.125, 0.01);
  expect_values(output.read(), sums(std::polar(1.0L, -two_pi * 0.01), std::polar(1.0L, two_pi / 8)),
                1e-13);
}

TEST_P(Signals, APeriodogramAndACoherenceComeFromWelchsMethod) {
  const Array x = noise(DType::float64, {200});
  const Array y = noise(DType::float64, {200}, 2);
  const WelchOptions options{.nperseg = 16};
  const Array xx(DType::float64, {9}, device());
  const Array yy(DType::float64, {9}, device());
  const Array xy(DType::complex128, {9}, device());
  welch(x.view, xx.view, options);
  welch(y.view, yy.view, options);
  csd(x.view, y.view, xy.view, options);
  Values expected = xy.read();
  for (int k = 0; k < 9; ++k) expected[k] = std::norm(expected[k]) / xx.read()[k] / yy.read()[k];
  const Array found(DType::float64, {9}, device());
  coherence(x.view, y.view, found.view, options);
  expect_values(found.read(), expected, 1e-14);

  periodogram(x.view, found.view, {.nfft = 16});
  View start = x.view;
  start.shape = {16};
  welch(start, xx.view, options);
  expect_values(found.read(), xx.read(), 0);
}

TILEFFT_ON_EVERY_BACK_END(Signals);

}  // namespace
}  // namespace tilefft::testing
