// The C API gives the bits of the C++ API, and a status and a message where that throws.
#include <cstring>
#include <list>
#include <thread>

#include "support/check.hpp"
#include "tilefft/tilefft.h"

namespace tilefft::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Programs are compiled with these sizes.
static_assert(sizeof(tilefft_dims) == 136 && sizeof(tilefft_view) == 288);
static_assert(sizeof(tilefft_callback) == 32 && sizeof(tilefft_step) == 56);
static_assert(sizeof(tilefft_options) == 968 && sizeof(tilefft_convolution_options) == 256);
static_assert(sizeof(tilefft_spectrum_options) == 152 && sizeof(tilefft_spectrum_info) == 232);
static_assert(sizeof(tilefft_run) == 64);

#define EXPECT_OK(call) EXPECT_EQ(call, TILEFFT_SUCCESS) << tilefft_last_error()

/// Spells C++ arguments in C, and owns what they point to.
class InC {
 public:
  static tilefft_dims dims(const Dims& given) {
    tilefft_dims result{given.size(), {}};
    std::ranges::copy(given, result.values);
    return result;
  }

  const tilefft_view* view(const View& given) {
    return &views_.emplace_back(tilefft_view{given.data,
                                             TILEFFT_FLOAT32 + static_cast<int>(given.dtype),
                                             given.device == cpu() ? TILEFFT_CPU : TILEFFT_GPU(0),
                                             dims(given.shape), dims(given.strides)});
  }

  tilefft_options options(const Options& given) {
    tilefft_options result{};
    result.axes = dims(given.axes);
    result.size = dims(given.size);
    result.offset = dims(given.offset);
    for (const Crop& crop : given.crop) {
      result.crop_start.values[result.crop_start.count++] = crop.start;
      result.crop_stop.values[result.crop_stop.count++] = crop.stop;
    }
    result.reduce = dims(given.reduce);
    result.load = steps(given.load);
    result.store = steps(given.store);
    if (given.filter) result.filter = view(*given.filter);
    result.scratch_limit = std::max<std::size_t>(given.scratch_limit, 1);
    result.kind = TILEFFT_C2C + static_cast<int>(*given.kind);
    result.direction = TILEFFT_FORWARD + static_cast<int>(*given.direction);
    result.norm = static_cast<int>(given.norm);
    result.fft_order = given.fft_order;
    result.reduction = static_cast<int>(given.reduction);
    result.effort = static_cast<int>(given.effort);
    result.type = given.type;
    if (given.orthogonalize) result.orthogonalize = *given.orthogonalize ? TILEFFT_YES : TILEFFT_NO;
    return result;
  }

 private:
  tilefft_steps steps(const std::vector<Step>& given) {
    std::vector<tilefft_step>& list = steps_.emplace_back();
    for (const Step& step : given) {
      list.push_back({TILEFFT_STEP_SCALE + static_cast<int>(step.type),
                      TILEFFT_DETREND_NONE + static_cast<int>(step.trend),
                      {step.factor.real(), step.factor.imag()},
                      view(step.array),
                      step.callback ? callback(*step.callback) : nullptr,
                      {}});
    }
    return {list.data(), list.size()};
  }

  const tilefft_callback* callback(const Callback& given) {
    const auto body = [](double* value, const std::int64_t* index, void* user) {
      auto& number = *reinterpret_cast<std::complex<double>*>(value);
      number = static_cast<const Callback*>(user)->cpu(number, {index, 1}, nullptr);
    };
    return &callbacks_.emplace_back(
        tilefft_callback{given.cuda.c_str(), body, const_cast<Callback*>(&given), 0});
  }

  std::list<tilefft_view> views_;
  std::list<std::vector<tilefft_step>> steps_;
  std::list<tilefft_callback> callbacks_;
};

void run_in_c(const Job& job) {
  InC c;
  const tilefft_options options = c.options(job.options);
  tilefft_plan* plan = nullptr;
  tilefft_run run{};
  if (job.second) {
    EXPECT_OK(tilefft_plan_create_pair(c.view(job.input), c.view(*job.second), c.view(job.output),
                                       &options, &plan));
    run.second = job.second->data;
  } else {
    EXPECT_OK(tilefft_plan_create(c.view(job.input), c.view(job.output), &options, &plan));
  }
  EXPECT_OK(tilefft_plan_scratch_bytes(plan, &run.scratch_bytes));
  tilefft_memory* scratch = nullptr;
  EXPECT_OK(tilefft_memory_create(run.scratch_bytes, c.view(job.input)->device, &scratch));
  run.scratch = tilefft_memory_data(scratch);
  EXPECT_OK(tilefft_execute(plan, job.input.data, job.output.data, &run));
  EXPECT_OK(tilefft_synchronize(c.view(job.input)->device, nullptr));
  tilefft_memory_destroy(scratch);
  tilefft_plan_destroy(plan);
}

using CApi = EveryBackEnd;
TILEFFT_ON_EVERY_BACK_END(CApi);

TEST_P(CApi, RunsEveryKindOfJob) {
  for (int seed = 0; seed < (device() == cpu() ? 200 : 12); ++seed) {
    const Job job = random_job(
        seed,
        {.windows = true, .fused = seed % 2 == 0, .summed = seed % 3 == 0, .trig = seed % 6 == 1});
    SCOPED_TRACE(to_string(job));
    expect_correct(job, device(), run_in_c);
  }
}

TEST_P(CApi, CopiesToAndFromMemory) {
  const std::array<int, 3> sent{1, 2, 3};
  std::array<int, 3> received{};
  tilefft_memory* memory = nullptr;
  EXPECT_OK(tilefft_memory_create(sizeof sent, device() == cpu() ? 0 : TILEFFT_GPU(0), &memory));
  EXPECT_OK(tilefft_memory_copy_from_host(memory, sent.data()));
  EXPECT_OK(tilefft_memory_copy_to_host(memory, received.data()));
  EXPECT_EQ(received, sent);
  tilefft_memory_destroy(memory);
}

TEST(CCalls, TakeNullForTheDefaults) {
  std::array<double, 4> signal{0, 1, 2, 3};
  std::array<std::complex<double>, 3> bins{};
  const tilefft_view reals{signal.data(), TILEFFT_FLOAT64, TILEFFT_CPU, TILEFFT_DIMS(4), {}};
  const tilefft_view spectrum{bins.data(), TILEFFT_COMPLEX128, TILEFFT_CPU, TILEFFT_DIMS(3), {}};
  EXPECT_OK(tilefft_rfft(&reals, &spectrum, nullptr, nullptr));
  EXPECT_THAT(bins, ElementsAre(6.0, std::complex(-2.0, 2.0), -2.0));
  tilefft_options options{};
  options.kind = TILEFFT_R2C;
  tilefft_dims shape{};
  EXPECT_OK(tilefft_output_shape(&reals.shape, &options, &shape));
  EXPECT_EQ(Dims(std::span(shape.values, shape.count)), Dims{3});
}

TEST(CCalls, ConvolveOnceOrByAPlanThatExplainsItself) {
  std::array<double, 3> signal{1, 2, 3};
  std::array<double, 2> kernel{1, 10};
  std::array<double, 4> full{};
  InC c;
  const tilefft_view* in = c.view({signal.data(), {3}});
  const tilefft_view* taps = c.view({kernel.data(), {2}});
  const tilefft_view* out = c.view({full.data(), {4}});
  const auto is_about = [](const std::vector<double>& values) {
    return ::testing::Pointwise(::testing::DoubleNear(1e-12), values);
  };
  tilefft_dims shape{};
  EXPECT_OK(tilefft_convolution_shape(&in->shape, &taps->shape, nullptr, &shape));
  EXPECT_EQ(shape.values[0], 4);
  EXPECT_OK(tilefft_convolve(in, taps, out, nullptr, nullptr));
  EXPECT_THAT(full, is_about({1, 12, 23, 30}));

  tilefft_convolution_options options{};
  options.correlate = 1;
  tilefft_plan* plan = nullptr;
  EXPECT_OK(tilefft_plan_create_convolution(in, taps, out, &options, nullptr, &plan));
  EXPECT_OK(tilefft_execute(plan, signal.data(), full.data(), nullptr));
  EXPECT_THAT(full, is_about({10, 21, 32, 3}));
  std::array<char, 8> start{};
  std::size_t length = 0;
  EXPECT_OK(tilefft_plan_explain(plan, start.data(), start.size(), &length));
  EXPECT_EQ(std::strlen(start.data()), 7);
  EXPECT_GT(length, 100);
  tilefft_plan_destroy(plan);
}

TEST(CCalls, FilterAStreamInPieces) {
  std::array<double, 2> taps{1, 10};
  std::array<double, 3> samples{1, 2, 3};
  InC c;
  tilefft_fir_filter* filter = nullptr;
  EXPECT_OK(tilefft_fir_filter_create(c.view({taps.data(), {2}}), nullptr, nullptr, &filter));
  for (const tilefft_view* piece : {c.view({samples.data(), {1}}), c.view({&samples[1], {2}})})
    EXPECT_OK(tilefft_fir_filter_run(filter, piece, piece));
  tilefft_fir_filter_destroy(filter);
  EXPECT_THAT(samples, ::testing::ElementsAre(1, 12, 23));
}

TEST(CCalls, GiveTheSpectraOfTheCppApi) {
  std::vector<double> samples(500);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = std::sin(0.01 * i * i);
  const View x(samples.data(), {400});
  const View y(samples.data() + 100, {400});
  const double alpha = 0.5;
  tilefft_spectrum_options options{};
  options.window = {"tukey", &alpha, 1};
  options.segment = 32;
  options.hop = 24;
  options.detrend = TILEFFT_DETREND_LINEAR;

  InC c;
  const auto expect_as = [&](const tilefft_view* second, const auto& in_cpp) {
    tilefft_spectrum_info info{};
    EXPECT_OK(tilefft_spectrum_describe(c.view(x), second, &options, &info));
    std::vector<double> once(2000), planned(2000), expected(2000);
    const auto on = [&](std::vector<double>& values) {
      return View(values.data(), static_cast<DType>(info.dtype - TILEFFT_FLOAT32),
                  std::span(info.shape.values, info.shape.count));
    };
    const SpectrumInfo cut = in_cpp(on(expected));
    EXPECT_OK(tilefft_spectrum(c.view(x), second, c.view(on(once)), &options, nullptr));
    tilefft_plan* plan = nullptr;
    tilefft_run run{};
    run.second = second != nullptr ? second->data : nullptr;
    EXPECT_OK(tilefft_plan_create_spectrum(c.view(x), second, c.view(on(once)), &options, &plan));
    EXPECT_OK(tilefft_execute(plan, x.data, planned.data(), &run));
    tilefft_plan_destroy(plan);
    EXPECT_EQ(once, expected);
    EXPECT_EQ(planned, expected);
    std::vector<double> frequencies(info.bins), times(info.segments);
    EXPECT_OK(tilefft_spectrum_axes(&info, frequencies.data(), times.data()));
    EXPECT_EQ(frequencies, cut.frequencies());
    EXPECT_EQ(times, cut.times());
  };

  const WindowFunction window{"tukey", {alpha}};
  const WelchOptions how{
      .window = window, .nperseg = 32, .noverlap = 8, .detrend = Detrend::linear};
  expect_as(nullptr, [&](const View& out) { return welch(x, out, how); });
  expect_as(c.view(y), [&](const View& out) { return csd(x, y, out, how); });
  options.method = TILEFFT_MEAN_SPECTRUM;
  options.of = TILEFFT_OF_MAGNITUDE;
  expect_as(nullptr, [&](const View& out) {
    return mean_spectrum(x, out, {32, 24, window, Of::magnitude, -1, Detrend::linear});
  });
  options.method = TILEFFT_SPECTROGRAM;
  options.fs = 8;
  expect_as(nullptr, [&](const View& out) {
    return spectrogram(x, out,
                       {.fs = 8,
                        .window = window,
                        .nperseg = 32,
                        .noverlap = 8,
                        .detrend = Detrend::linear,
                        .mode = SpectrogramMode::magnitude});
  });
}

TEST(CCalls, KeepTheHopOfASegmentThatShrinks) {
  tilefft_spectrum_options options{};
  options.hop = 64;
  InC c;
  tilefft_spectrum_info info{};
  EXPECT_OK(tilefft_spectrum_describe(c.view({nullptr, DType::float32, {100}}), nullptr, &options,
                                      &info));
  EXPECT_EQ(info.segment, 100);
  EXPECT_EQ(info.hop, 64);
}

TEST(CCalls, AccumulateAStream) {
  std::array<double, 3> piece{1, 1, 1};
  std::array<double, 3> power{};
  tilefft_spectrum_options options{};
  options.method = TILEFFT_MEAN_SPECTRUM;
  options.segment = 4;
  InC c;
  tilefft_accumulator* stream = nullptr;
  EXPECT_OK(tilefft_accumulator_create(c.view({piece.data(), {3}}), &options, &stream));
  for (int i = 0; i < 3; ++i)
    EXPECT_OK(tilefft_accumulator_add(stream, c.view({piece.data(), {3}})));
  tilefft_spectrum_info info{};
  EXPECT_OK(tilefft_accumulator_describe(stream, &info));
  EXPECT_EQ(info.segments, 2);
  EXPECT_OK(tilefft_accumulator_result(stream, c.view({power.data(), {3}})));
  EXPECT_THAT(power, ElementsAre(16, 0, 0));
  tilefft_accumulator_destroy(stream);

  const tilefft_window window{"boxcar", nullptr, 0};
  EXPECT_OK(tilefft_get_window(&window, 3, power.data()));
  EXPECT_EQ(power, piece);
}

TEST(CCalls, NameTheArgumentThatIsWrong) {
  const auto expect_refused = [](const auto& spoil, const char* words) {
    std::array<std::complex<float>, 4> data{};
    tilefft_view view{data.data(), TILEFFT_COMPLEX64, TILEFFT_CPU, TILEFFT_DIMS(4), {}};
    tilefft_options options{};
    spoil(view, options);
    auto* plan = reinterpret_cast<tilefft_plan*>(&data);
    EXPECT_EQ(tilefft_plan_create(&view, &view, &options, &plan), TILEFFT_INVALID_ARGUMENT);
    EXPECT_EQ(plan, nullptr);
    EXPECT_THAT(tilefft_last_error(), HasSubstr(words));
  };
  const tilefft_step step{TILEFFT_STEP_MULTIPLY, 0, {}, nullptr, nullptr, {}};
  expect_refused([](auto& view, auto&) { view.dtype = 0; }, "put.dtype: 0");
  expect_refused([](auto& view, auto&) { view.device = -1; }, "no device -1");
  expect_refused([](auto& view, auto&) { view.shape.count = 17; }, "count of 17");
  expect_refused([](auto&, auto& options) { options.norm = 3; }, "norm: 3");
  expect_refused([](auto&, auto& options) { options.axes = TILEFFT_DIMS(2); }, "axes");
  expect_refused([](auto&, auto& options) { options.crop_start = TILEFFT_DIMS(2); }, "crop_start");
  expect_refused([](auto&, auto& options) { options.reserved[6] = 1; }, "reserved");
  expect_refused([](auto&, auto& options) { options.load.count = 1; }, "load: it is NULL");
  expect_refused([&](auto&, auto& options) { options.store = {&step, 1}; }, "store[0].array");
  EXPECT_EQ(tilefft_execute(nullptr, nullptr, nullptr, nullptr), TILEFFT_INVALID_ARGUMENT);
  std::jthread([] { EXPECT_STREQ(tilefft_last_error(), ""); });
}

TEST(CCalls, TellTheKindsOfFailureApart) {
  tilefft_memory* memory = nullptr;
  EXPECT_EQ(tilefft_memory_create(std::size_t{1} << 62, TILEFFT_CPU, &memory),
            TILEFFT_OUT_OF_MEMORY);
  EXPECT_EQ(tilefft_memory_create(1, TILEFFT_GPU(99), &memory), TILEFFT_DEVICE_ERROR);
}

TEST(CApiOnCpu, ARunTakesOtherArrays) {
  std::vector<float> in{1, 0};
  std::vector<float> other{3, 3};
  std::vector<std::complex<float>> out(2);
  InC c;
  const tilefft_options options =
      c.options({.load = {steps::multiply(View(nullptr, DType::float32, {2}))},
                 .direction = Direction::forward,
                 .kind = Kind::r2c});
  std::int32_t type = 0;
  EXPECT_OK(tilefft_output_type(c.view({in.data(), {2}}), &options, &type));
  EXPECT_EQ(type, TILEFFT_COMPLEX64);
  tilefft_plan* plan = nullptr;
  EXPECT_OK(
      tilefft_plan_create(c.view({in.data(), {2}}), c.view({out.data(), {2}}), &options, &plan));
  tilefft_arrays arrays{};
  arrays.load = c.view({other.data(), {2}});
  arrays.load_count = 1;
  tilefft_run run{};
  run.arrays = &arrays;
  EXPECT_OK(tilefft_execute(plan, in.data(), out.data(), &run));
  EXPECT_THAT(out, ElementsAre(3.0F, 3.0F));
  tilefft_plan_destroy(plan);
}

TEST(CApiOnCpu, AnAccumulatorIsSavedAndRestored) {
  std::vector<float> samples(1000, 1);
  InC c;
  std::array<tilefft_accumulator*, 2> streams{};
  for (auto& stream : streams)
    EXPECT_OK(tilefft_accumulator_create(c.view({samples.data(), {0}}), nullptr, &stream));
  EXPECT_OK(tilefft_accumulator_add(streams[0], c.view({samples.data(), {1000}})));
  std::size_t count = 0;
  EXPECT_OK(tilefft_accumulator_save(streams[0], nullptr, 0, &count));
  std::vector<double> saved(count);
  EXPECT_OK(tilefft_accumulator_save(streams[0], saved.data(), count, &count));
  EXPECT_OK(tilefft_accumulator_restore(streams[1], saved.data(), count));
  tilefft_spectrum_info info{};
  EXPECT_OK(tilefft_accumulator_describe(streams[1], &info));
  EXPECT_EQ(info.segments, 6);
  for (auto* stream : streams) tilefft_accumulator_destroy(stream);
}

}  // namespace
}  // namespace tilefft::testing
