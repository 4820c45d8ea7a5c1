// A plan holds layouts, and a run takes arrays.
#include "api/plan_state.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

using OtherArrays = EveryBackEnd;
TILEFFT_ON_EVERY_BACK_END(OtherArrays);

Arrays arrays_in(const Options& options) {
  Arrays arrays{.filter = options.filter};
  for (const auto& [steps, views] :
       {std::pair{&options.load, &arrays.load}, {&options.store, &arrays.store}}) {
    for (const Step& step : *steps) {
      if (step.type == Step::Type::multiply) views->push_back(step.array);
    }
  }
  return arrays;
}

Options with_null_arrays(Options options) {
  if (options.filter) options.filter->data = nullptr;
  for (auto* side : {&options.load, &options.store}) {
    for (Step& step : *side) step.array.data = nullptr;
  }
  return options;
}

TEST_P(OtherArrays, TakeThePlaceOfThePlannedOnes) {
  const View real(nullptr, DType::float32, {48});
  const View complex(nullptr, DType::complex64, {5, 1});
  const Job job =
      packed_job(DType::complex64, {5, 48},
                 {.axes = {1},
                  .load = {steps::multiply(real), steps::scale(2), steps::multiply(complex)},
                  .store = {steps::multiply(complex)},
                  .filter = View(nullptr, DType::complex64, {48})});
  expect_correct(job, device(), [](const View& input, const View& output, const Options& options) {
    Plan(input, output, with_null_arrays(options)).with(arrays_in(options))(input, output);
  });
}

TEST_P(OtherArrays, AHundredFiltersMakeOnePlan) {
  Memory memory(200 * 64 * sizeof(std::complex<float>), device());
  const auto row = [&](std::ptrdiff_t index) {
    return View(static_cast<std::complex<float>*>(memory.data()) + 64 * index, {64}, {}, device());
  };
  const auto state_for = [&](int index) {
    return PlanState::cached({row(0), nullptr, row(1)},
                             {.load = {steps::multiply(row(index + 1))}, .filter = row(index)});
  };
  const auto first = state_for(2);
  for (int index = 3; index < 103; ++index) EXPECT_EQ(state_for(index), first);
}

TEST(OtherArraysOnCpu, AOneCallFunctionCallsTheCallbackThatItIsGiven) {
  for (const double factor : {2.0, 3.0}) {
    std::vector<std::complex<double>> data{1, 0};
    const Callback body{
        .cpu = [=](std::complex<double> value, Index, void*) { return value * factor; }};
    fft({data.data(), {2}}, {data.data(), {2}}, {.load = {steps::callback(body)}});
    EXPECT_THAT(data, ::testing::Each(std::complex(factor)));
  }
}

TEST(OtherArraysOnCpu, ACallbackTakesAnotherUserPointer) {
  std::vector<std::complex<double>> in{1, 0};
  std::vector<std::complex<double>> out(2);
  double planned = 2;
  double other = 5;
  const Callback body{.cpu = [](std::complex<double> value, Index,
                                void* user) { return value * *static_cast<double*>(user); },
                      .user = &planned};
  const Plan plan({in.data(), {2}}, {out.data(), {2}}, {.store = {steps::callback(body)}});
  plan.with({.store_user = &other}).execute(in.data(), out.data());
  EXPECT_EQ(out[1], 5.0);
  plan.execute(in.data(), out.data());
  EXPECT_EQ(out[1], 2.0);
}

TEST(OtherArraysOnCpu, MustBeLikeThePlannedOnes) {
  const View line(nullptr, DType::complex64, {8});
  const Plan plan(line, line, {.load = {steps::multiply(line)}});
  const auto with = [&](const Arrays& arrays) { return [=] { (void)plan.with(arrays); }; };
  EXPECT_THAT(with({.load = {line, line}}), refuses("load: it has 2 arrays", "with 1"));
  EXPECT_THAT(with({.filter = line}), refuses("filter: it has 1 arrays", "with 0"));
  EXPECT_THAT(with({.load = {View(nullptr, DType::complex64, {9})}}),
              refuses("load: multiply: it is complex64 (9)"));
  EXPECT_THAT(with({.load = {View(nullptr, DType::complex64, {8}, {}, cuda())}}),
              refuses("load: it is on cuda:0"));
}

TEST(OtherArraysOnCpu, AnOwnerLivesAsLongAsItsArrayIsUsed) {
  const View line(nullptr, DType::complex64, {8});
  Plan plan(line, line, {.load = {steps::multiply(line)}, .filter = line});
  auto owner = std::make_shared<int>();
  const std::weak_ptr<int> watched = owner;
  plan = plan.with({.load = {line}, .owner = std::move(owner)}).with({.filter = line});
  EXPECT_FALSE(watched.expired());
  plan = plan.with({.load = {line}});
  EXPECT_TRUE(watched.expired());
}

TEST(OtherArraysOnCpu, ThePlanOfAConvolutionKeepsItsSpectrum) {
  std::vector<double> signal{1, 2, 3};
  std::vector<double> out(4);
  const auto plan_for = [&](std::vector<double> kernel) {
    return Convolution({signal.data(), {3}}, {kernel.data(), {2}}, {out.data(), {4}}).plan();
  };
  const Plan plan = plan_for({1, -1});
  plan_for({7, 7});
  plan.execute(signal.data(), out.data());
  EXPECT_THAT(out, ::testing::Pointwise(::testing::DoubleNear(1e-12), {1, 1, 1, -3}));
}

TEST_P(OtherArrays, APlanTakesTheCosineTransformOfComplexData) {
  std::vector<std::complex<float>> values{{1, 2}, {1, 2}};
  Memory memory(sizeof(values[0]) * 2, device());
  memory.copy_from_host(values.data());
  const View line(memory.data(), DType::complex64, {2}, {}, device());
  EXPECT_EQ(output_type(line, {.kind = Kind::dct}), DType::complex64);
  Plan(line, line, {.kind = Kind::dct})(line, line);
  memory.copy_to_host(values.data());
  expect_values({values[0], values[1]}, {{4, 8}, {0, 0}});
}

TEST(OutputType, FollowsTheKindAndTheSteps) {
  const View shorts(nullptr, DType::int16, {8});
  const View bins(nullptr, DType::complex128, {8});
  EXPECT_EQ(output_type(shorts), DType::complex64);
  EXPECT_EQ(output_type(shorts, {.store = {steps::magnitude()}}), DType::float32);
  EXPECT_EQ(output_type(bins, {.store = {steps::angle(), steps::scale({0, 1})}}),
            DType::complex128);
  EXPECT_EQ(output_type(bins, {.kind = Kind::c2r}), DType::float64);
  EXPECT_EQ(output_type(shorts, {.filter = bins}), DType::float32);
}

TEST_P(OtherArrays, AnAccumulatorGoesOnFromASavedState) {
  std::vector<float> samples(2 * 5000);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = static_cast<float>(i * i % 17);
  const auto piece = [&](std::ptrdiff_t first, std::int64_t count) {
    return View(samples.data() + 2 * first, {count, 2});
  };
  for (const std::int64_t hop : {24, 100}) {
    for (const std::int64_t cut : {0, 30, 1270, 1290}) {
      const MeanSpectrumOptions options{.segment = 64, .hop = hop, .axis = 0};
      SpectrumAccumulator first(piece(0, 0), options);
      first.add(piece(0, cut));
      SpectrumAccumulator second({nullptr, DType::float32, {0, 2}, {}, device()}, options);
      second.restore(first.save());
      second.add(piece(cut, 5000 - cut));
      std::vector<float> resumed(33 * 2);
      std::vector<float> whole(33 * 2);
      second.result({resumed.data(), {33, 2}});
      mean_spectrum(piece(0, 5000), {whole.data(), {33, 2}}, options);
      EXPECT_EQ(second.samples(), 5000);
      expect_values({resumed.begin(), resumed.end()}, {whole.begin(), whole.end()});

      SpectrumAccumulator other(piece(0, 0), MeanSpectrumOptions{.segment = 32, .axis = 0});
      EXPECT_THAT([&] { other.restore(first.save()); }, refuses("saved: its", "not a state"));
    }
  }
}

}  // namespace
}  // namespace tilefft::testing
