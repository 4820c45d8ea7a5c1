// Views of containers, and the helpers that go with a transform.
#include <numeric>

#include <gmock/gmock.h>

#include "tilefft/tilefft.h"
#include "tilefft/tilefft.hpp"

namespace tilefft::testing {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

/// Two rows of three, with the columns side by side.
template <class T, class Reference = T&>
struct ColumnMajor {
  using reference = Reference;
  T* first;

  T* data_handle() const { return first; }
  static constexpr std::size_t rank() { return 2; }
  int extent(std::size_t axis) const { return axis == 0 ? 2 : 3; }
  int stride(std::size_t axis) const { return axis == 0 ? 1 : 2; }
};

static_assert(!std::is_constructible_v<View, std::vector<float>>, "it would dangle");
static_assert(!std::is_constructible_v<View, std::vector<int>&>);
static_assert(!std::is_constructible_v<View, ColumnMajor<float, float>>,
              "it computes its elements");

TEST(Containers, GiveTheViewsThatTheirPointersDo) {
  std::vector<float> values(6);
  const std::array<std::complex<double>, 4> fixed{};
  EXPECT_EQ(View(values), View(values.data(), {6}));
  EXPECT_EQ(View(values, {6}), View(values.data(), {6}));
  EXPECT_EQ(View(values, {2, 3}), View(values.data(), {2, 3}));
  EXPECT_EQ(View(values, {3, 2}, {1, 3}), View(values.data(), {3, 2}, {1, 3}));
  EXPECT_EQ(View(std::span(values).last(2), cuda(1)), View(&values[4], {2}, cuda(1)));
  EXPECT_EQ(View(std::span(values), {2, 3}, cuda()), View(values.data(), {2, 3}, cuda()));
  EXPECT_EQ(View(ColumnMajor<float>{values.data()}), View(values.data(), {2, 3}, {1, 2}));
  EXPECT_EQ(View(fixed), View(fixed.data(), {4}));
  EXPECT_TRUE(View(fixed).read_only && View(ColumnMajor<const float>{values.data()}).read_only);
}

TEST(Containers, RefuseAShapeThatLeavesThem) {
  std::vector<float> values(6);
  EXPECT_THAT(
      [&] {
        return View(values, {2, 4});
      },
      ThrowsMessage<InvalidArgument>(
          HasSubstr("reaches elements 0 to 7, but its container has 6")));
  EXPECT_THROW(View(values, {2, 3}, {4, 1}), InvalidArgument);
  EXPECT_THROW(View(values, {6}, {-1}), InvalidArgument);
  EXPECT_NO_THROW(View(values, {0, 100}));
}

TEST(Containers, AreTransformedAndFilteredAsTheyAre) {
  const std::vector<double> signal{1, 2, 3, 6};
  const std::vector<double> only_the_mean{1, 0, 0};
  std::vector<std::complex<double>> spectrum(3);
  std::vector<double> smooth(4);
  rfft(signal, spectrum);
  EXPECT_THAT(spectrum, ElementsAre(12.0, std::complex(-2.0, 4.0), -4.0));
  rfft(signal, smooth, {.filter = only_the_mean});
  EXPECT_THAT(smooth, ElementsAre(3, 3, 3, 3));
}

TEST(Helpers, FastLengthsAreTheNearestWithSmallPrimes) {
  for (const bool real : {false, true}) {
    const auto is_fast = [&](std::int64_t n) {
      for (const int prime : {2, 3, 5, real ? 2 : 7, real ? 2 : 11}) {
        while (n % prime == 0) n /= prime;
      }
      return n == 1;
    };
    for (std::int64_t target = 1; target < 3000; ++target) {
      std::int64_t above = target;
      std::int64_t below = target;
      while (!is_fast(above)) ++above;
      while (!is_fast(below)) --below;
      ASSERT_EQ(next_fast_len(target, real), above);
      ASSERT_EQ(prev_fast_len(target, real), below);
    }
    EXPECT_EQ(next_fast_len(0, real) + prev_fast_len(0, real), 0);
    constexpr std::int64_t top = std::int64_t{1} << 61;
    EXPECT_EQ(next_fast_len(top - 1, real), top);
    EXPECT_TRUE(is_fast(prev_fast_len(top - 1, real)));
    EXPECT_THROW(next_fast_len(top, real), InvalidArgument);
    EXPECT_THROW(prev_fast_len(-1, real), InvalidArgument);
  }
}

TEST(Helpers, FrequenciesAreNumPys) {
  EXPECT_THAT(fftfreq(4, 0.5), ElementsAre(0, 0.5, -1, -0.5));
  EXPECT_THAT(rfftfreq(4, 0.5), ElementsAre(0, 0.5, 1));
  EXPECT_THAT(fftfreq(5), Pointwise(DoubleEq(), {0.0, 0.2, 0.4, -0.4, -0.2}));
  EXPECT_THAT(fftfreq(1), ElementsAre(0));
  EXPECT_THROW(fftfreq(0), InvalidArgument);
  EXPECT_THROW(rfftfreq(4, 0), InvalidArgument);
}

TEST(Helpers, ShiftsAreNumPysOnEachDevice) {
  std::vector<float> values(6);
  for (const Device device : {cpu(), cuda()}) {
    if (device != cpu() && gpu_count() == 0)
      GTEST_SKIP() << "the CPU's part passed, but there is no GPU";
    Memory first(sizeof(float) * 6, device);
    const Memory second(first.bytes(), device);
    const View input(first.data(), DType::float32, {2, 3}, device);
    const View output(second.data(), DType::float32, {2, 3}, device);
    std::iota(values.begin(), values.end(), 0.0F);
    first.copy_from_host(values.data());
    fftshift(input, output);
    second.copy_to_host(values.data());
    EXPECT_THAT(values, ElementsAre(5, 3, 4, 2, 0, 1));
    ifftshift(input, input, {-1});
    first.copy_to_host(values.data());
    EXPECT_THAT(values, ElementsAre(1, 2, 0, 4, 5, 3));
    EXPECT_THROW(fftshift(input, output, {2}), InvalidArgument);
    EXPECT_THROW(fftshift(input, values), InvalidArgument);
  }
}

TEST(Helpers, AreInTheCApi) {
  std::int64_t length = 0;
  EXPECT_EQ(tilefft_next_fast_len(1001, 1, &length), TILEFFT_SUCCESS);
  EXPECT_EQ(length, 1024);
  EXPECT_EQ(tilefft_prev_fast_len(1001, 0, &length), TILEFFT_SUCCESS);
  EXPECT_EQ(length, 1000);
  EXPECT_NE(tilefft_next_fast_len(-1, 0, &length), TILEFFT_SUCCESS);
  std::array<double, 4> values{};
  EXPECT_EQ(tilefft_fftfreq(4, 0.25, values.data()), TILEFFT_SUCCESS);
  tilefft_view view{};
  view.data = values.data();
  view.dtype = TILEFFT_FLOAT64;
  view.shape = {1, {4}};
  EXPECT_EQ(tilefft_fftshift(&view, &view, nullptr, nullptr), TILEFFT_SUCCESS);
  EXPECT_THAT(values, ElementsAre(-2, -1, 0, 1));
}

}  // namespace
}  // namespace tilefft::testing
