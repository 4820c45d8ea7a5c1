// Signals far from 0, and results near the ends of float's range.
#include "problem/layout.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

class Range : public EveryBackEnd {
 protected:
  /// Runs `spectrum(signal, output)` on noise times `gain`.
  static Values spectrum_of(double gain, DType type, std::int64_t bins, const auto& spectrum) {
    const Job job{{nullptr, DType::float32, {1 << 16}}, {nullptr, type, {bins}}, {}};
    Values samples = random_values(job.input, 1);
    for (Exact& sample : samples) sample *= gain;
    return run_job(job, device(), samples,
                   [&](const Job& placed) { spectrum(placed.input, placed.output); });
  }

  static Values times(Values values, long double factor) {
    for (Exact& value : values) value *= factor;
    return values;
  }
};

TEST_P(Range, ALargeOffsetDoesNotSpoilDetrending) {
  for (const auto& [type, level] : {std::pair{DType::float32, 32768.0},
                                    {DType::int16, 30000},
                                    {DType::float64, 1e13},
                                    {DType::complex64, -1e5}}) {
    for (const auto& [stored, length] :
         {std::pair{64, 64}, {4096, 4096}, {300, 1024}, {107, 107}, {100000, 100000}}) {
      const Detrend trend =
          (stored / 4 + static_cast<int>(type)) % 2 == 0 ? Detrend::constant : Detrend::linear;
      Job job = packed_job(type, {2, stored},
                           {.axes = {1},
                            .size = {length},
                            .offset = {(length - stored) / 2},
                            .load = {steps::detrend(trend)},
                            .kind = is_complex(type) ? Kind::c2c : Kind::r2c});
      job.output.dtype = working_type(job.output.dtype);
      job.level = level;
      expect_correct(job, device());
    }
  }
}

TEST_P(Range, NorDoesItSpoilASum) {
  for (const int segment : {256, 4096}) {
    Job job = packed_job(DType::float32, {9, segment},
                         {.axes = {1},
                          .load = {steps::detrend()},
                          .store = {steps::squared_magnitude()},
                          .kind = Kind::r2c,
                          .reduce = {0}});
    job.level = 32768;
    expect_correct(job, device());
  }
}

TEST_P(Range, ADensityThatFitsInFloatIsNotLostOnTheWay) {
  for (const char* window : {"hann", "boxcar"}) {
    const auto density = [&](double gain, double fs, Average average, bool crossed) {
      const WelchOptions options{.fs = fs, .window = {window}, .nperseg = 4096, .average = average};
      return spectrum_of(gain, crossed ? DType::complex64 : DType::float32, 2049,
                         [&](const View& x, const View& out) {
                           crossed ? csd(x, x, out, options) : welch(x, out, options);
                         });
    };
    for (const auto& [average, crossed] :
         {std::pair{Average::mean, false}, {Average::mean, true}, {Average::median, false}}) {
      const Values usual = density(1, 1, average, crossed);
      expect_values(density(0x1p57, 1e9, average, crossed), times(usual, 0x1p114L / 1e9));
      expect_values(density(0x1p60, 1, average, crossed), times(usual, 0x1p120L));
      expect_values(density(0x1p-80, 1e-15, average, crossed), times(usual, 0x1p-160L * 1e15));
    }
  }
}

TEST_P(Range, NorIsAMeanOfManyTerms) {
  const auto mean = [&](double gain) {
    return spectrum_of(gain, DType::float32, 9, [](const View& x, const View& out) {
      mean_spectrum(x, out, {.segment = 16});
    });
  };
  expect_values(mean(0x1p58), times(mean(1), 0x1p116L));
}

TEST_P(Range, NorIsASumOfPowersWithANorm) {
  for (const std::int64_t length : {16, 1024, 1001}) {
    const auto sum = [&](double gain, Norm norm) {
      return spectrum_of(gain, DType::float32, length / 2 + 1, [&](const View& x, const View& out) {
        rfft({x.data, x.dtype, {8, length}, x.device},
             {out.data, out.dtype, {1, out.shape[0]}, x.device},
             {.axes = {1}, .norm = norm, .store = {steps::squared_magnitude()}, .reduce = {0}});
      });
    };
    expect_values(sum(0x1p63, Norm::forward),
                  times(sum(1, Norm::backward), 0x1p126L / length / length));
  }
}

TILEFFT_ON_EVERY_BACK_END(Range);

}  // namespace
}  // namespace tilefft::testing
