// Each bad request gets a message with the argument, the value and the fix, and writes nothing.
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

class BadRequests : public EveryBackEnd {
 protected:
  void SetUp() override {
    EveryBackEnd::SetUp();
    if (!IsSkipped()) buffer_.emplace(std::vector{whole_}, device());
  }
  void TearDown() override { EXPECT_TRUE(!buffer_ || buffer_->unchanged_outside({})); }

  /// A view that starts `bytes` into the buffer.
  View at(std::int64_t bytes, const Dims& shape, const Dims& strides = {},
          DType type = DType::complex64) const {
    return {static_cast<char*>(buffer_->view(whole_).data) + bytes, type, shape, strides, device()};
  }
  View in() const { return at(0, {2, 3, 4}); }
  View out() const { return at(1024, {2, 3, 4}); }

  static auto call(const View& input, const View& output, const Options& options = {}) {
    return [=] { run_plan(input, output, options); };
  }

 private:
  View whole_{nullptr, DType::complex64, {1 << 20}};
  std::optional<GuardedBuffer> buffer_;
};

TEST_P(BadRequests, Axes) {
  EXPECT_THAT(call(in(), out(), {.axes = {1, -2}}), refuses("axes", "repeats axis 1", "once"));
  EXPECT_THAT(call(in(), out(), {.axes = {3}}), refuses("axes: 3", "-3 to 2"));
  EXPECT_THAT(call(in(), out(), {.axes = {-4}}), refuses("axes: -4", "-3 to 2"));
  EXPECT_THAT(call(at(0, {}), at(64, {})), refuses("input", "no axis"));
  EXPECT_THAT([] { Dims(std::vector<int>(17, 1)); }, refuses("rank", "16"));
}

TEST_P(BadRequests, Shapes) {
  EXPECT_THAT(call(in(), at(1024, {2, 4, 3})), refuses("output", "(2, 4, 3)", "shape (2, 3, 4)"));
  EXPECT_THAT(call(in(), at(1024, {24})), refuses("output", "(24)", "shape (2, 3, 4)"));
  EXPECT_THAT(call(at(0, {8}, {}, DType::float32), at(1024, {8})), refuses("R2C", "shape (5)"));
  EXPECT_THAT(call(at(0, {5}), at(1024, {5}, {}, DType::float32)), refuses("output", "8 or 9"));
  EXPECT_THAT(call(at(0, {2, -3}), out()), refuses("input", "(2, -3)", "negative"));
  EXPECT_THAT(call(at(0, {2, 3, 4}, {4, 1}), out()), refuses("input", "strides (4, 1)"));
}

TEST_P(BadRequests, Types) {
  EXPECT_THAT(call(in(), at(1024, {2, 3, 4}, {}, DType::complex128)),
              refuses("output", "complex128", "Make it complex64"));
  EXPECT_THAT([&] { rfft(in(), out()); }, refuses("input", "complex64", "real"));
  EXPECT_THAT([&] { fft(in(), out(), {.direction = Direction::inverse}); },
              refuses("options", "Plan"));
}

TEST_P(BadRequests, Windows) {
  EXPECT_THAT(call(in(), out(), {.axes = {1}, .size = {0}}), refuses("size: 0", "axis 1"));
  EXPECT_THAT(call(in(), out(), {.axes = {1}, .size = {3, 4}}),
              refuses("size: 2 entries", "Give 1"));
  EXPECT_THAT(call(in(), out(), {.axes = {2}, .crop = {{0, 5}}}),
              refuses("crop: 0:5", "4 results"));
  EXPECT_THAT(call(in(), out(), {.axes = {2}, .crop = {{-1, 1}}}), refuses("shape (2, 3, 2)"));
  EXPECT_THAT(call(at(0, {8}, {}, DType::float32), at(1024, {2}), {.crop = {{-1, 1}}}),
              refuses("crop: -1:1", "does not wrap", "<= 5"));
}

TEST_P(BadRequests, Overlaps) {
  EXPECT_THAT(call(in(), at(1024, {2, 3, 4}, {12, 3, 1})), refuses("output", "overlaps itself"));
  EXPECT_THAT(call(in(), at(1024, {2, 3, 4}, {0, 4, 1})), refuses("output", "overlaps itself"));
  EXPECT_THAT(call(in(), at(8, {2, 3, 4})), refuses("overlaps the input", "8 bytes on"));
  EXPECT_THAT(call(in(), at(0, {2, 3, 4}, {1, 2, 6})),
              refuses("overlaps the input", "same layout"));
  EXPECT_THAT(call(at(0, {2, 8}, {}, DType::float32), at(0, {2, 5})),
              refuses("overlaps", "padded"));
}

TEST_P(BadRequests, SizesThatOverflow) {
  constexpr std::int64_t large = std::int64_t{1} << 40;
  constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
  EXPECT_THAT(call(at(0, {large, large}), out()), refuses("input", "overflows"));
  EXPECT_THAT(call(at(0, {2, 3, 4}, {least, 4, 1}), out()),
              refuses("input", "overflows", "strides"));
  EXPECT_THAT(call(in(), out(), {.size = {large, large}}), refuses("size", "overflows"));
  EXPECT_THAT(call(at(0, {1}), at(64, {1}), {.size = {large}, .crop = {{-1, 0}}}),
              refuses<Error>("axis 0", "1099511627776"));
}

TEST_P(BadRequests, Pointers) {
  View null = in();
  null.data = nullptr;
  View constant = out();
  constant.read_only = true;
  View elsewhere = out();
  elsewhere.device = cuda(7);
  EXPECT_THAT(call(null, out()), refuses("input", "null"));
  EXPECT_THAT(call(at(2, {2, 3, 4}), out()), refuses("input", "multiple of 4"));
  EXPECT_THAT(call(in(), constant), refuses("output", "read-only"));
  EXPECT_THAT(call(in(), elsewhere), refuses("output", "cuda:7"));
}

TEST_P(BadRequests, ViewsThatAreNotThePlans) {
  const Plan plan(in(), out(), {.axes = {1}});
  EXPECT_THAT(
      [&] {
        plan(at(0, {2, 3, 4}, {1, 2, 6}), out());
      },
      refuses("input", "(1, 2, 6)", "(12, 4, 1)"));
  EXPECT_THAT([&] { plan(in(), at(8, {2, 3, 4})); }, refuses("overlaps the input"));

  // Too large for any chip, so it works in its input.
  const View spectrum = at(0, {1024, 257});
  const Plan in_place(spectrum, at(0, {1024, 512}, {514, 1}, DType::float32));
  EXPECT_THAT(
      [&] {
        in_place(spectrum, at(1 << 22, {1024, 512}, {514, 1}, DType::float32));
      },
      refuses("output", "made in place"));
}

TEST_P(BadRequests, Scratch) {
  const View spectrum = at(0, {4, 3, 2});
  const View real = at(1024, {4, 4, 2}, {}, DType::float32);
  const Plan plan(spectrum, real, {.axes = {0, 1}});
  const std::size_t bytes = plan.scratch_bytes();
  const auto with = [&](std::int64_t offset, std::size_t size) {
    return [=, this] { plan(spectrum, real, nullptr, {at(offset, {1}).data, size}); };
  };
  EXPECT_THAT(with(2048, bytes - 1), refuses("scratch", "needs " + std::to_string(bytes)));
  EXPECT_THAT(with(2052, bytes), refuses("scratch", "multiple of 16"));
  EXPECT_THAT(with(1024, bytes), refuses("scratch", "overlap the output"));
}

TILEFFT_ON_EVERY_BACK_END(BadRequests);

TEST(NoGpu, AskingForOneSaysWhyAndWhatToDo) {
  const View view(nullptr, DType::complex64, {8}, {}, cuda(gpu_count()));
  EXPECT_THAT(
      [&] { Plan(view, view); },
      refuses<DeviceError>("device", gpu_count() == 0 ? "no GPU, because" : "there is no cuda:"));
}

TEST(TypedPointers, MustHaveThePlannedPrecision) {
  std::vector<double> doubles(2 * 64);
  std::vector<float> floats(2 * 64);
  for (const int length : {4, 64}) {
    const View layout(nullptr, DType::complex64, {length});
    const Plan plan(layout, layout, {.size = {length}, .offset = {length / 64}});
    EXPECT_THAT([&] { plan.execute(doubles.data(), doubles.data()); },
                refuses("input", "8 bytes", "complex64"));
    EXPECT_THAT([&] { plan.execute(floats.data(), doubles.data()); }, refuses("output", "8 bytes"));
    floats[0] = 3;
    plan.execute(floats.data(), static_cast<void*>(doubles.data()));
    EXPECT_EQ(reinterpret_cast<float*>(doubles.data())[0], 3);
  }
  EXPECT_THAT([&] { View(doubles.data(), DType::float32, {4}); }, refuses("view", "float32"));
  EXPECT_EQ(View(floats.data(), DType::complex64, {4}).data, floats.data());
}

}  // namespace
}  // namespace tilefft::testing
