// What callbacks promise, and the steps that a job cannot have.
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

using Steps = EveryBackEnd;

/// Each adds to, or reads from, a packed (3, 5, 6) array of its own.
Callback own_reader(void* user) {
  return {.cuda = R"(
    __device__ float callback(float, const long long* i, void* user) {
      return static_cast<float*>(user)[(i[0] * 5 + i[1]) * 6 + i[2]];
    })",
          .cpu = [](std::complex<double> /*value*/, Index i, void* from) -> std::complex<double> {
            return static_cast<float*>(from)[(i[0] * 5 + i[1]) * 6 + i[2]];
          },
          .user = user,
          .addresses_itself = true};
}

Callback own_adder(void* user) {
  return {.cuda = R"(
    __device__ void callback(float2 value, const long long* i, void* user) {
      float* sum = static_cast<float*>(user) + 2 * ((i[0] * 5 + i[1]) * 6 + i[2]);
      atomicAdd(sum, value.x);
      atomicAdd(sum + 1, value.y);
    })",
          .cpu =
              [](std::complex<double> value, Index i, void* to) {
                static_cast<std::complex<float>*>(to)[(i[0] * 5 + i[1]) * 6 + i[2]] += value;
                return value;
              },
          .user = user,
          .addresses_itself = true};
}

TEST_P(Steps, CallbacksAddressSmallBuffersAndStoreEachKeptElementOnce) {
  for (const Kind kind : {Kind::c2c, Kind::r2c}) {
    const Options jobs[] = {
        {.axes = {2}, .size = {10}, .crop = {{0, 6}}, .kind = kind},
        {.axes = {1, 2}, .size = {15, 40}, .crop = {{-2, 3}, {1, 7}}, .kind = kind},
        {.axes = {2, 0}, .size = {600, 720}, .crop = {{0, 6}, {0, 3}}, .kind = kind}};
    for (const Options& windows : jobs) {
      Job job = packed_job(DType::float32, {3, 5, 6}, windows);
      job.options.scratch_limit = 0;
      expect_correct(job, device(), [](View in, View out, Options options) {
        Memory zeros(90 * size_of(out.dtype), device());
        zeros.copy_from_host(std::vector<char>(zeros.bytes()).data());
        options.load = {steps::callback(own_reader(std::exchange(in.data, nullptr)))};
        options.store = {steps::callback(own_adder(zeros.data()))};
        const View result = out;
        out.data = nullptr;
        run_plan(in, out, options);
        // A transform of length 1 is a copy.
        fft({zeros.data(), result.dtype, {90, 1}, {}, device()},
            {result.data, result.dtype, {90, 1}, {}, device()}, {.axes = {1}});
      });
    }
  }
}

TEST_P(Steps, ShiftsGiveACentredTransformWhoseCropIsItsMiddle) {
  const Job job =
      packed_job(DType::complex64, {5},
                 {.crop = {{1, 4}}, .load = {steps::ifftshift()}, .store = {steps::fftshift()}});
  expect_values(run_job(job, device(), {0, 0, 1, 0, 0}), {1, 1, 1});
  expect_values(run_job(job, device(), Values(5, 1)), {0, 5, 0});
}

TEST_P(Steps, AMagnitudeDoesNotUnderflowOrOverflow) {
  Job job = packed_job(DType::complex64, {2, 1}, {.axes = {1}, .store = {steps::magnitude()}});
  job.output.dtype = DType::float32;
  const Values result = run_job(job, device(), {{3e-30L, 4e-30L}, {3e30L, 4e30L}});
  expect_values({result[0] * 1e30L, result[1] * 1e-30L}, {5, 5});
}

TEST_P(Steps, ThatCannotWorkAreRefused) {
  const View layout(nullptr, DType::complex64, {4, 8});
  const GuardedBuffer first({layout}, device());
  const GuardedBuffer second({layout}, device());
  const View in = first.view(layout);
  const View out = second.view(layout);
  const auto call = [&](const Options& options) { return [=] { run_plan(in, out, options); }; };
  const auto array = [&](DType type, const Dims& shape) {
    return first.view({nullptr, type, shape});
  };
  const Step own = steps::callback(own_adder(nullptr));

  EXPECT_THAT(call({.load = {steps::multiply(array(DType::float32, {4}))}}),
              refuses("load: multiply", "(4)", "(4, 8)"));
  EXPECT_THAT(call({.store = {steps::multiply(array(DType::float64, {8}))}}),
              refuses("float64", "Make it float32"));
  EXPECT_THAT(call({.store = {steps::multiply(out)}}),
              refuses("store: multiply", "overlaps the output"));
  EXPECT_THAT(call({.load = {steps::add_to_output()}}), refuses("load", "store step"));
  EXPECT_THAT(call({.load = std::vector(7, steps::conjugate())}), refuses("load", "more than 6"));
  EXPECT_THAT(call({.load = {steps::callback({})}}), refuses("load", "no body"));
  EXPECT_THAT(call({.store = {own, steps::conjugate()}}), refuses("store", "last"));
  EXPECT_THAT(call({.fft_order = true, .store = {steps::fftshift()}}), refuses("fft_order"));
  EXPECT_THAT(call({.filter = array(DType::complex64, {5})}), refuses("filter", "(5)", "(4, 8)"));
  EXPECT_THAT(call({.filter = in, .direction = Direction::inverse}), refuses("filter", "forward"));
  EXPECT_THAT(
      [&] {
        rfft(array(DType::float32, {4, 14}), out, {.load = {steps::scale({0, 1})}});
      },
      refuses("input", "complex factor"));
  EXPECT_THAT(
      [&] {
        fft(in, second.view({nullptr, DType::complex_int16, {4, 8}}));
      },
      refuses("output", "Make it complex64"));
  EXPECT_TRUE(second.unchanged_outside({}));
}

TILEFFT_ON_EVERY_BACK_END(Steps);

}  // namespace
}  // namespace tilefft::testing
