// Convolution and correlation against their defining sums.
#include "api/copy.hpp"
#include "problem/layout.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

/// Which element of the signal meets element `tap` of the kernel in result `at`; -1 for none.
std::int64_t partner(const Dims& at, const Dims& tap, const Dims& signal, const Dims& kernel,
                     const ConvolutionOptions& options) {
  std::int64_t element = 0;
  for (int axis = 0; axis < signal.size(); ++axis) {
    const std::int64_t n = signal[axis];
    const std::int64_t m = kernel[axis];
    const std::int64_t lag = options.correlate ? m - 1 - tap[axis] : tap[axis];
    std::int64_t i = at[axis] - lag;
    if (std::count(options.axes.begin(), options.axes.end(), axis) == 0) {
      i = tap[axis] == at[axis] % m ? at[axis] % n : -1;
    } else if (options.mode == Mode::circular) {
      i = (at[axis] + n + (options.correlate ? tap[axis] : -tap[axis])) % n;
    } else if (options.mode != Mode::full && options.mode != Mode::causal) {
      i += options.mode == Mode::same ? (m - 1) / 2 : std::min(n, m) - 1;
    }
    if (i < 0 || i >= n) return -1;
    element = element * n + i;
  }
  return element;
}

class Convolutions : public EveryBackEnd {
 protected:
  struct Array {
    View layout;
    GuardedBuffer buffer{{layout}, device(), 0};

    View view() const { return buffer.view(layout); }
    Values values() const { return buffer.read(layout); }
  };

  static Array filled(DType type, const Dims& shape, const Values& values) {
    Array array{View(nullptr, type, shape)};
    array.buffer.write(array.layout, values);
    return array;
  }

  static void check_random(int seed, ConvolutionMethod method) {
    SCOPED_TRACE(seed);
    Random random(seed);
    ConvolutionOptions options{
        .mode = random.pick({Mode::full, Mode::same, Mode::valid, Mode::circular, Mode::causal}),
        .correlate = random.one_in(2),
        .workers = 1 + seed % 2,
        .method = method};
    if (method == ConvolutionMethod::direct && options.mode == Mode::circular) return;
    const bool kernel_is_longer = options.mode != Mode::circular && random.one_in(4);
    const std::int64_t rank = random.between(1, 3);
    const std::int64_t surely = random.between(0, rank - 1);
    Dims signal_shape;
    Dims kernel_shape;
    const int longest = method == ConvolutionMethod::direct && seed % 8 == 0 ? 1200 : 300;
    for (int axis = 0; axis < rank; ++axis) {
      const std::int64_t longer =
          random.between(1, rank == 1 && options.mode != Mode::circular ? longest : 12);
      const bool convolved = axis == surely || random.one_in(2);
      if (convolved) options.axes.push_back(axis);
      const std::int64_t shorter =
          convolved ? random.between(1, longer) : random.pick({longer, std::int64_t{1}});
      signal_shape.push_back(kernel_is_longer ? shorter : longer);
      kernel_shape.push_back(kernel_is_longer ? longer : shorter);
    }
    const DType complex = random.pick({DType::complex64, DType::complex128});
    const auto random_array = [&](const Dims& shape) {
      const DType type = random.one_in(3) ? complex : real_type_of(complex);
      return filled(
          type, shape,
          random_values({nullptr, type, shape}, static_cast<int>(random.between(0, 999))));
    };
    const Array signal = random_array(signal_shape);
    const Array kernel = random_array(kernel_shape);
    const Dims shape = convolution_shape(signal_shape, kernel_shape, options);
    const Array output{
        {nullptr, is_complex(signal.layout.dtype) ? complex : kernel.layout.dtype, shape}};

    convolve(signal.view(), kernel.view(), output.view(), options);

    const Values samples = signal.values();
    const Values taps = kernel.values();
    Values actual = output.values();
    Values expected(actual.size());
    for (std::int64_t at = 0; at < std::ssize(expected); ++at) {
      for (std::int64_t tap = 0; tap < std::ssize(taps); ++tap) {
        const std::int64_t sample = partner(index_of(at, shape), index_of(tap, kernel_shape),
                                            signal_shape, kernel_shape, options);
        if (sample >= 0)
          expected[at] += samples[sample] * (options.correlate ? std::conj(taps[tap]) : taps[tap]);
      }
    }
    // Rounding error follows the whole convolution, however quiet the kept part is.
    actual.emplace_back(std::sqrt(std::min(taps.size(), samples.size())));
    expected.push_back(actual.back());
    expect_values(actual, expected, complex == DType::complex64 ? 2e-6 : 4e-15);
    EXPECT_TRUE(signal.buffer.unchanged_outside({}) && kernel.buffer.unchanged_outside({}));
    EXPECT_TRUE(output.buffer.unchanged_outside({output.layout}));
  }
};

TEST_P(Convolutions, EveryModeEqualsItsSum) {
  for (int seed = 0; seed < (device() == cpu() ? 300 : 24); ++seed)
    check_random(seed, ConvolutionMethod::fft);
}

TEST_P(Convolutions, BlocksEqualTheDirectSumAndAlsoRunInPlace) {
  for (const auto& [shape, taps] :
       {std::pair{Dims{2, 30001}, Dims{1, 100}}, {{400, 501}, {9, 8}}}) {
    const auto random_array = [](const Dims& own) {
      return filled(DType::float32, own, random_values({nullptr, DType::float32, own}, 1));
    };
    const Array kernel = random_array(taps);
    for (const Mode mode : {Mode::full, Mode::same, Mode::valid, Mode::causal}) {
      const Array signal = random_array(shape);
      ConvolutionOptions options{.axes = taps[0] == 1 ? Dims{1} : Dims{}, .mode = mode};
      ASSERT_FALSE(convolution_job(signal.view(), taps, true, options).taps.empty());
      const Array direct{{nullptr, DType::float32, convolution_shape(shape, taps, options)}};
      const Array blocks{direct.layout};
      const Convolution planned(signal.view(), kernel.view(), blocks.view(), options);
      planned(signal.view(), blocks.view());
      EXPECT_THAT(planned.plan().explain(), ::testing::HasSubstr(".taps = {"));
      options.method = ConvolutionMethod::direct;
      convolve(signal.view(), kernel.view(), direct.view(), options);
      expect_values(blocks.values(), direct.values(), 2e-6);
      EXPECT_TRUE(blocks.buffer.unchanged_outside({blocks.layout}));
      if (direct.layout.shape != shape) continue;
      planned(signal.view(), signal.view());
      EXPECT_EQ(signal.values(), blocks.values());
    }
  }
}

TEST_P(Convolutions, AStreamInPiecesIsTheCausalConvolutionOfTheWhole) {
  for (const int count : {1, 5, 3000}) {
    const View whole(nullptr, DType::float32, {160000, 2});
    const Array signal = filled(whole.dtype, whole.shape, random_values(whole, 1));
    const Array kernel =
        filled(whole.dtype, {count, 1}, random_values({nullptr, whole.dtype, {count}}, 2));
    const Array expected{whole};
    convolve(signal.view(), kernel.view(), expected.view(), {.axes = {0}, .mode = Mode::causal});

    FirFilter filter({kernel.view().data, whole.dtype, {count}, {}, device()}, {.axis = 0});
    std::int64_t first = 0;
    for (const int length : {0, 1, 2, 997, 150000, 9000}) {
      const View piece = slice(signal.view(), 0, std::exchange(first, first + length), length);
      filter(piece, piece);
      const View channel = slice(piece, 1, 0, 1);
      if (length > 0) {
        EXPECT_THAT([&] { filter(channel, channel); }, refuses("piece", "reset()"));
      }
    }
    expect_values(signal.values(), expected.values(), 2e-6);
  }
}

TEST(BlockOptions, NeedAFilterAndRoomInTheBlock) {
  const View signal(nullptr, DType::complex64, {100});
  const auto plan = [&](const Options& options) { return [=] { Plan(signal, signal, options); }; };
  const View filter(nullptr, DType::complex64, {16});
  EXPECT_THAT(plan({.size = {16}, .taps = {5}}), refuses("taps: (5", "filter"));
  EXPECT_THAT(plan({.size = {16}, .filter = filter, .taps = {10}}), refuses("taps: 10", "1 to 9"));
  EXPECT_THAT(plan({.size = {16}, .crop = {{5, 105}}, .filter = filter, .taps = {5}}),
              refuses("crop: 5:105", "104"));
  EXPECT_THAT(plan({.size = {16}, .load = {steps::detrend()}, .filter = filter, .taps = {5}}),
              refuses("taps", "detrend"));
}

TEST_P(Convolutions, SoDoesADirectSum) {
  for (int seed = 0; seed < 200; ++seed) check_random(seed, ConvolutionMethod::direct);
}

TEST_P(Convolutions, ACorrelationKeepsANanWhereItIsATerm) {
  const auto count_nans = [](int n, int m, bool in_kernel) {
    Values samples(n, 1);
    Values taps(m, 1);
    (in_kernel ? taps : samples).back() = NAN;
    const Array output{{nullptr, DType::float32, {n + m - 1}}};
    correlate(filled(DType::float32, {n}, samples).view(), filled(DType::float32, {m}, taps).view(),
              output.view());
    return std::ranges::count_if(output.values(), [](Exact x) { return std::isnan(x.real()); });
  };
  for (const auto& [n, m] : {std::pair{10, 2}, {100000, 250}, {30, 1000}}) {
    EXPECT_EQ(count_nans(n, m, false), m);
    EXPECT_EQ(count_nans(n, m, true), n);
  }
}

TEST_P(Convolutions, FewResultsOfManyTapsAreSummedDirectly) {
  const Array signal = filled(DType::float32, {300002}, Values(300002, 2));
  const Array kernel = filled(DType::int8, {300000}, Values(300000, 3));
  const Array output{{nullptr, DType::float32, {3}}};
  correlate(signal.view(), kernel.view(), output.view(), {.mode = Mode::valid});
  EXPECT_EQ(output.values(), Values(3, 1800000));
}

TEST(DirectSums, RefuseWhatTheyCannotDo) {
  std::vector<float> values(8);
  const View line(values.data(), {4});
  const View other(values.data() + 4, {4});
  const auto direct = ConvolutionMethod::direct;
  EXPECT_THAT([&] { convolve(line, line, other, {.mode = Mode::circular, .method = direct}); },
              refuses("method", "circular"));
  EXPECT_THAT([&] { Convolution(line, line, other, {.mode = Mode::same, .method = direct}); },
              refuses("method", "call convolve"));
  EXPECT_THAT(
      [&] {
        convolve(line, line, {other.data, DType::float16, {4}},
                 {.mode = Mode::same, .method = direct});
      },
      refuses("output", "float16"));
}

TEST_P(Convolutions, GiveSciPysValues) {
  const Array signal = filled(DType::float32, {5}, {1, 2, 3, 4, 5});
  const Array kernel = filled(DType::float32, {4}, {0, 1, 0.5, 2});
  const auto result = [&](auto function, Mode mode) {
    const Array output{{nullptr, DType::float32, convolution_shape({5}, {4}, {.mode = mode})}};
    function(signal.view(), kernel.view(), output.view(), {.mode = mode}, nullptr);
    return output.values();
  };
  expect_values(result(convolve, Mode::full), {0, 1, 2.5, 6, 9.5, 13, 10.5, 10});
  expect_values(result(convolve, Mode::same), {1, 2.5, 6, 9.5, 13});
  expect_values(result(correlate, Mode::same), {4.5, 8, 11.5, 15, 6.5});
  expect_values(result(correlate, Mode::valid), {11.5, 15});
}

TEST_P(Convolutions, ReuseAKernelsSpectrum) {
  Array kernel = filled(DType::float32, {1, 2}, {1, -1});
  const Array output{{nullptr, DType::float32, {2, 3}}};
  const Convolution difference({nullptr, DType::float32, {2, 3}, {}, device()}, kernel.view(),
                               output.view(),
                               {.axes = {1}, .mode = Mode::same, .store = {steps::scale(2)}});
  kernel.buffer.write(kernel.layout, {9, 9});
  for (const long double top : {4, 7}) {
    const Array signal = filled(DType::float32, {2, 3}, {1, 2, top, 0, 1, 0});
    difference(signal.view(), output.view());
    expect_values(output.values(), {2, 2, 2 * top - 4, 0, 2, -2});
  }
}

TEST_P(Convolutions, RefuseShapesThatDoNotGoTogether) {
  const auto shape = [](const Dims& signal, const Dims& kernel, const ConvolutionOptions& options) {
    return [=] { convolution_shape(signal, kernel, options); };
  };
  EXPECT_THAT(shape({4, 5}, {3}, {}), refuses("kernel", "(3)", "length 1"));
  EXPECT_THAT(shape({4, 5}, {3, 2}, {.axes = {1}}), refuses("kernel", "axis 0", "batch"));
  EXPECT_THAT(shape({4, 5}, {5, 2}, {.mode = Mode::valid}), refuses("kernel", "longer"));
  EXPECT_THAT(shape({4}, {0}, {}), refuses("kernel", "empty"));
  const Array array = filled(DType::float32, {4}, Values(4));
  EXPECT_THAT([&] { convolve(array.view(), array.view(), array.view()); },
              refuses("output", "shape (7)"));
}

TEST_P(Convolutions, NameAShiftOfHiddenPaddingAndAMissingKernel) {
  const Array array = filled(DType::float32, {11}, Values(11));
  const View view = array.view();
  const View missing(nullptr, DType::float32, {11}, device());
  const auto same = [&](const View& kernel, const ConvolutionOptions& options) {
    return [=] { convolve(view, kernel, view, options); };
  };
  EXPECT_THAT(same(view, {.mode = Mode::same, .load = {steps::ifftshift()}}),
              refuses("load", "circular"));
  EXPECT_THAT(same(view, {.mode = Mode::same, .store = {steps::fftshift()}}),
              refuses("store", "circular"));
  EXPECT_THAT(same(missing, {.mode = Mode::same}), refuses("kernel", "null"));
}

TILEFFT_ON_EVERY_BACK_END(Convolutions);

}  // namespace
}  // namespace tilefft::testing
