// Spectra against SciPy's published values, and against the plain way: cut, transform, average.
#include <numbers>
#include <numeric>

#include "problem/layout.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

/// The transform of each segment, with its mean removed and under a Hann window.
std::vector<Values> segment_spectra(const Values& signal, int segment, int hop, int nfft) {
  std::vector<Values> spectra;
  for (auto first = signal.begin(); signal.end() - first >= segment;
       first += std::min<std::ptrdiff_t>(hop, signal.end() - first)) {
    const Exact mean = std::accumulate(first, first + segment, Exact{}) / Exact(segment);
    Values line(nfft);
    for (int j = 0; j < segment; ++j)
      line[j] =
          (first[j] - mean) * std::pow(std::sin(std::numbers::pi_v<long double> * j / segment), 2);
    spectra.push_back(dft(line, Direction::forward));
  }
  return spectra;
}

/// With SciPy's defaults, whose Hann window has squares that add up to 3/8 of its length.
Values cross_density(const Values& x, const Values& y, int segment, int hop, int nfft,
                     bool one_sided) {
  const auto xs = segment_spectra(x, segment, hop, nfft);
  const auto ys = segment_spectra(y, segment, hop, nfft);
  Values density(one_sided ? nfft / 2 + 1 : nfft);
  for (int k = 0; k < static_cast<int>(density.size()); ++k) {
    for (std::size_t i = 0; i < xs.size(); ++i) density[k] += std::conj(xs[i][k]) * ys[i][k];
    density[k] *= (one_sided && k > 0 && 2 * k < nfft ? 2 : 1) / (0.375L * segment * xs.size());
  }
  return density;
}

Values channel_of(const Values& frames, std::size_t channels, std::size_t channel) {
  Values values;
  for (std::size_t i = channel; i < frames.size(); i += channels) values.push_back(frames[i]);
  return values;
}

class Spectra : public EveryBackEnd {
 protected:
  static Array noise(DType type, const Dims& shape, int seed = 1) {
    return {type, shape, device(), random_values(View(nullptr, type, shape), seed)};
  }
  static Array reals(const Values& values, DType type = DType::float64) {
    return {type, {values.size()}, device(), values};
  }
  static Array output_for(const SpectrumInfo& info) { return {info.dtype, info.shape, device()}; }

  static Values welch_of(const Array& signal, const WelchOptions& options) {
    const Array output = output_for(welch_info(signal.view, options));
    welch(signal.view, output.view, options);
    EXPECT_TRUE(output.buffer.unchanged_outside({output.view}));
    return output.read();
  }

  static Values csd_of(const Array& x, const Array& y, const WelchOptions& options) {
    const Array output = output_for(csd_info(x.view, y.view, options));
    csd(x.view, y.view, output.view, options);
    return output.read();
  }

  static Values spectrogram_of(const Array& signal, const SpectrogramOptions& options) {
    const Array output = output_for(spectrogram_info(signal.view, options));
    spectrogram(signal.view, output.view, options);
    return output.read();
  }
};

TEST_P(Spectra, TheParityOfNfftDecidesWhetherTheLastBinDoubles) {
  WelchOptions options{.window = {"boxcar"}, .nperseg = 3, .nfft = 4, .detrend = Detrend::none};
  expect_values(welch_of(reals({1, 0, 0}), options), {1 / 3.L, 2 / 3.L, 1 / 3.L}, 1e-15);
  EXPECT_THAT(welch_info(reals({1, 0, 0}).view, options).frequencies(),
              ::testing::ElementsAre(0, .25, .5));
  options.nperseg = 4;
  options.nfft = 5;
  expect_values(welch_of(reals({1, 0, 0, 0}), options), {.25, .5, .5}, 1e-15);
  EXPECT_THAT(welch_info(reals({1, 0, 0, 0}).view, options).frequencies(),
              ::testing::ElementsAre(0, .2, .4));
}

TEST_P(Spectra, ASegmentShrinksToFitAShortSignal) {
  const Array signal = reals({0, 1, 2, 3});
  expect_values(welch_of(signal, {.nperseg = 8}), {2 / 3.L, 5 / 3.L, 0}, 1e-15);
  EXPECT_THAT(welch_info(signal.view, {.nperseg = 8}).warning,
              ::testing::HasSubstr("shrinks to 4"));
  EXPECT_EQ(welch_info(signal.view, {.nperseg = 4}).warning, "");
  EXPECT_EQ(welch_of(reals({}), {}), Values{});
}

TEST_P(Spectra, TheMedianIsCorrectedForItsBias) {
  const Values x{1, 0, 0, 0, 2, 0, 0, 0, 10, 0, 0, 0};
  const WelchOptions options{.window = {"boxcar"},
                             .nperseg = 4,
                             .noverlap = 0,
                             .detrend = Detrend::none,
                             .average = Average::median};
  expect_values(welch_of(reals(x), options), {1.2L, 2.4L, 1.2L}, 1e-15);
  expect_values(csd_of(reals(x), reals(x), options), {1.2L, 2.4L, 1.2L}, 1e-15);
  // Of two, it is their mean.
  expect_values(welch_of(reals({1, 0, 0, 0, 3, 0, 0, 0}, DType::float32), options),
                {1.25, 2.5, 1.25});
}

TEST_P(Spectra, WelchMatchesThePlainWayForEveryTypeOnInterleavedChannels) {
  for (const DType type : {DType::float32, DType::float64, DType::complex64, DType::int16,
                           DType::complex_int8, DType::float16}) {
    for (const auto& [segment, hop, nfft] : {std::tuple{64, 32, 64}, {45, 50, 60}}) {
      SCOPED_TRACE(std::string(name_of(type)) + " in segments of " + std::to_string(segment));
      const Array signal = noise(type, {1000, 3});
      const Values result = welch_of(
          signal, {.nperseg = segment, .noverlap = segment - hop, .nfft = nfft, .axis = 0});
      for (int channel = 0; channel < 3; ++channel) {
        const Values x = channel_of(signal.read(), 3, channel);
        expect_values(channel_of(result, 3, channel),
                      cross_density(x, x, segment, hop, nfft, !is_complex(type)),
                      type == DType::float64 ? 1e-14 : 1e-6);
      }
    }
  }
}

TEST_P(Spectra, ASegmentTooLongForAGpuToSumInPlaceStillWorks) {
  const Array signal = noise(DType::float32, {32768 * 3});
  const Values x = signal.read();
  expect_values(welch_of(signal, {.nperseg = 32768}),
                cross_density(x, x, 32768, 16384, 32768, true), 2e-6);
}

TEST_P(Spectra, ALoudOrSpoiltChannelLeavesItsNeighbourAlone) {
  Values frames = random_values(View(nullptr, DType::float32, {999, 3}), 2);
  for (std::size_t i = 0; i < frames.size(); i += 3) frames[i] *= 1e12L;
  frames[500 * 3 + 2] = NAN;
  const Array signal(DType::float32, {999, 3}, device(), frames);
  const Values result = welch_of(signal, {.nperseg = 64, .axis = 0});
  const Values quiet = channel_of(signal.read(), 3, 1);
  expect_values(channel_of(result, 3, 1), cross_density(quiet, quiet, 64, 32, 64, true));
  for (const Exact& bin : channel_of(result, 3, 2)) EXPECT_TRUE(std::isnan(bin.real()));
}

TEST_P(Spectra, CsdBroadcastsChannelsPadsTheShorterAndMixesTypes) {
  const Array x = noise(DType::float32, {700, 1}, 1);
  for (const auto& [type, length] : {std::pair{DType::float32, 700},
                                     {DType::float32, 555},
                                     {DType::int16, 800},
                                     {DType::complex128, 700}}) {
    const Array y = noise(type, {length, 2}, 2);
    const Values result = csd_of(x, y, {.nperseg = 100, .axis = 0});
    for (int channel = 0; channel < 2; ++channel) {
      Values first = x.read();
      Values second = channel_of(y.read(), 2, channel);
      first.resize(std::max(length, 700));
      second.resize(first.size());
      expect_values(channel_of(result, 2, channel),
                    cross_density(first, second, 100, 50, 100, !is_complex(type)), 2e-6);
    }
  }
}

TEST_P(Spectra, MeanSpectrumIsThePlainMean) {
  const Array signal = noise(DType::float64, {333});
  const auto spectra = segment_spectra(signal.read(), 30, 7, 30);
  for (const Of of : {Of::power, Of::magnitude, Of::complex}) {
    Values expected(16);
    for (const Values& spectrum : spectra) {
      for (int k = 0; k < 16; ++k) {
        const Exact bin = spectrum[k];
        expected[k] +=
            (of == Of::complex ? bin : std::pow(std::abs(bin), of == Of::power ? 2 : 1)) /
            Exact(spectra.size());
      }
    }
    const MeanSpectrumOptions options{30, 7, {"hann"}, of, -1, Detrend::constant};
    const Array output = output_for(mean_spectrum_info(signal.view, options));
    mean_spectrum(signal.view, output.view, options);
    expect_values(output.read(), expected, 1e-13);
  }
  const Array steps = reals({1, 1, 3, 3, 9});
  const Array output(DType::float64, {2}, device());
  mean_spectrum(steps.view, output.view, {.segment = 2});
  expect_values(output.read(), {20, 0}, 1e-15);
}

TEST_P(Spectra, ASpectrogramHasTimeAsItsLastAxisInEveryMode) {
  const Array signal = noise(DType::float64, {200, 2});
  SpectrogramOptions options{.fs = 10, .window = {"hann"}, .nperseg = 32, .axis = 0};
  const SpectrumInfo info = spectrogram_info(signal.view, options);
  ASSERT_EQ(info.shape, Dims(17, 2, 7));
  EXPECT_DOUBLE_EQ(info.times()[1], 4.4);
  using Mode = SpectrogramMode;
  for (const Mode mode : {Mode::psd, Mode::complex, Mode::magnitude, Mode::angle, Mode::phase}) {
    options.mode = mode;
    const Values result = spectrogram_of(signal, options);
    for (int column = 0; column < 14; ++column) {
      Values expected =
          segment_spectra(channel_of(signal.read(), 2, column / 7), 32, 28, 32)[column % 7];
      expected.resize(17);
      Values actual = channel_of(result, 14, column);
      for (int k = 0; k < 17; ++k) {
        Exact& bin = expected[k] /= std::sqrt(10 * 0.375L * 32);
        if (mode == Mode::psd) bin = std::norm(bin) * (k % 16 == 0 ? 1 : 2);
        if (mode == Mode::magnitude) bin = std::abs(bin);
        if (mode != Mode::angle && mode != Mode::phase) continue;
        const long double step = std::abs(
            actual[k] - (mode == Mode::phase && k > 0 ? result[(k - 1) * 14 + column] : 0));
        EXPECT_LE(step, std::numbers::pi + 1e-12);
        actual[k] = std::polar(std::abs(bin), actual[k].real());
      }
      expect_values(actual, expected, 1e-13);
    }
  }
}

TEST_P(Spectra, ANegativeRealBinIsAtPi) {
  for (const int length : {2, 8, 9, 61, 122}) {
    Values samples = random_values(View(nullptr, DType::float64, {length}), length);
    for (int i = 0; i < length; ++i) samples[i] -= i % 2 == 0 ? 9 : 2;
    const Values angles = spectrogram_of(reals(samples), {.window = {"boxcar"},
                                                          .nperseg = length,
                                                          .detrend = Detrend::none,
                                                          .mode = SpectrogramMode::angle});
    expect_values({angles[0], angles[length % 2 == 0 ? length / 2 : 0]},
                  Values(2, std::numbers::pi), 1e-15);
  }
}

TEST_P(Spectra, TenMillionEqualSegmentsAverageToOneOfThem) {
  for (const DType type : {DType::float32, DType::float64}) {
    const Array line = reals({0.1L, 0.7L, -0.3L, 0.9L}, type);
    const Array mean(type, {1, 3}, device());
    const Array one(type, {1, 3}, device());
    const Options options{.axes = {1},
                          .store = {steps::squared_magnitude()},
                          .reduce = {0},
                          .reduction = Reduction::mean};
    rfft({line.view.data, type, {10'000'001, 4}, {0, 1}, device()}, mean.view, options);
    rfft({line.view.data, type, {1, 4}, {0, 1}, device()}, one.view, options);
    expect_values(mean.read(), one.read(), type == DType::float32 ? 5e-7 : 1e-15);
  }
}

TEST_P(Spectra, AnInfiniteSumStaysInfinite) {
  Values samples(400, 1);
  samples[0] = 1e30L;
  const Array output(DType::float32, {1}, device());
  mean_spectrum(reals(samples, DType::float32).view, output.view, {.segment = 1});
  EXPECT_TRUE(std::isinf(output.read()[0].real()));
}

TEST_P(Spectra, APlanRepeatsItsBitsAndItsScratchIgnoresTheLength) {
  const Array signal = noise(DType::float32, {50000});
  const Array output(DType::float32, {513}, device());
  const WelchOptions options{.nperseg = 1024};
  const SpectrumPlan plan(signal.view, output.view, options);
  const Memory scratch(plan.plan().scratch_bytes(), device());
  plan(signal.view, output.view, nullptr, {scratch.data(), scratch.bytes()});
  EXPECT_EQ(output.read(), welch_of(signal, options));
  const View endless(nullptr, DType::float32, {std::int64_t{1} << 40}, {}, device());
  EXPECT_LT(SpectrumPlan(endless, output.view, options).plan().scratch_bytes(), 16 << 20);
}

TEST_P(Spectra, AStreamInAnyPiecesGivesWhatTheWholeGives) {
  // So many channels that a block of the accumulator is shorter than the stream.
  const std::int64_t channels = device() == cpu() ? 300 : 5000;
  const Dims shape{channels, 1200};
  const Array signal = noise(DType::int16, shape);
  const Array on_host(DType::int16, shape, cpu(), signal.read());
  Random random(1);
  for (const int overlap : {10, -70}) {
    const WelchOptions options{.nperseg = 16, .noverlap = overlap};
    const Values whole = welch_of(signal, options);
    for (const std::int64_t longest : {3, 1200, 1200}) {
      SpectrumAccumulator stream(signal.view, options);
      const Array output(DType::float64, {channels, 9}, cpu());
      while (stream.samples() < 1200) {
        View piece = random.one_in(3) ? on_host.view : signal.view;
        piece.data = static_cast<std::int16_t*>(piece.data) + stream.samples();
        piece.shape[1] =
            std::min(random.pick<std::int64_t>({0, 1, 17, longest}), 1200 - stream.samples());
        stream.add(piece);
        if (stream.samples() >= 16 && random.one_in(20)) stream.result(output.view);
      }
      stream.result(output.view);
      expect_values(output.read(), whole, 2e-6);
    }
  }
}

TEST_P(Spectra, AShortStreamShrinksItsSegmentToo) {
  const Array signal = reals({0, 1, 2, 3});
  SpectrumAccumulator stream(signal.view, WelchOptions{.nperseg = 8, .noverlap = 6});
  EXPECT_EQ(stream.info().shape, Dims(0));
  stream.add(signal.view);
  const Array output(DType::float64, stream.info().shape, cpu());
  stream.result(output.view);
  expect_values(output.read(), {2 / 3.L, 5 / 3.L, 0}, 1e-15);
  EXPECT_THAT(stream.info().warning, ::testing::HasSubstr("shrinks"));
  EXPECT_THAT([&] { stream.add(reals({1}, DType::float32).view); }, refuses("piece", "float32"));
}

TEST(WindowFunctions, WithNoneAsAParameterAreEqual) {
  const WindowFunction window{"exponential", {NAN, 30}};
  EXPECT_EQ(window, WindowFunction(window));
  EXPECT_NE(window, (WindowFunction{"exponential", {1, 30}}));
}

TEST(WindowFunctions, TooLongForMemoryAreRefusedWithOurOwnErrors) {
  EXPECT_THAT([] { get_window({"hann"}, INT64_MAX); }, refuses("window", "2^56"));
  EXPECT_THAT([] { get_window({"hann"}, std::int64_t{1} << 50); }, refuses<OutOfMemory>("window"));
}

TEST_P(Spectra, BadOptionsAreNamed) {
  const Array signal = noise(DType::float32, {100});
  const auto call = [&](const WelchOptions& options) {
    return [&signal, options] { welch_of(signal, options); };
  };
  EXPECT_THAT(call({.nperseg = 0}), refuses("nperseg: 0"));
  EXPECT_THAT(call({.nperseg = 8, .noverlap = 8}), refuses("noverlap: 8"));
  EXPECT_THAT(call({.nperseg = 8, .nfft = 7}), refuses("nfft: 7"));
  EXPECT_THAT(call({.fs = 0}), refuses("fs: 0"));
  EXPECT_THAT(call({.axis = 1}), refuses("axis: 1"));
  EXPECT_THAT(call({.window = {.values = std::vector(101, 1.0)}}), refuses("window", "101"));
  EXPECT_THAT(call({.window = {.values = {1, 1}}, .nperseg = 3}),
              refuses("window", "nperseg is 3"));
  EXPECT_THAT([&] { mean_spectrum_info(signal.view, {.hop = 0}); }, refuses("hop: 0"));
  EXPECT_THAT([&] { welch(signal.view, signal.view); }, refuses("output", "float32 (51)"));
  EXPECT_THAT([&] { SpectrumAccumulator(signal.view, WelchOptions{.average = Average::median}); },
              refuses("average"));
}

TEST_P(Spectra, JobsThatCannotSumOrDetrendAreRefused) {
  const View in(nullptr, DType::complex64, {4, 8}, {}, device());
  const View out(nullptr, DType::complex64, {1, 8}, {}, device());
  const auto call = [&](const View& sink, const Options& options) {
    return [=] { Plan(in, sink, options); };
  };
  EXPECT_THAT(call(out, {.axes = {0, 1}, .reduce = {0}}), refuses("reduce: axis 0 is transformed"));
  EXPECT_THAT(call(out, {.reduce = {2}}), refuses("reduce: 2"));
  EXPECT_THAT(call(in, {.reduce = {0}}), refuses("output", "(1, 8)"));
  EXPECT_THAT(call(out, {.store = {steps::add_to_output(), steps::magnitude()}, .reduce = {0}}),
              refuses("add_to_output", "last"));
  EXPECT_THAT(call(in, {.load = {steps::detrend()}}), refuses("detrend", "2 axes"));
  EXPECT_THAT(call(in, {.axes = {1}, .store = {steps::detrend()}}), refuses("store: detrend"));
  EXPECT_THAT([&] { Plan(in, out, in, {}); }, refuses("second", "(1, 8)"));
}

TILEFFT_ON_EVERY_BACK_END(Spectra);

}  // namespace
}  // namespace tilefft::testing
