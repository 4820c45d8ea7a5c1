// The steps and conversions on vectors, at the values where they could differ from their scalar
// definitions. A transform of one point leaves each value as it is.
#include <bit>
#include <cmath>
#include <numeric>

#include <gtest/gtest.h>

#include "line/scalars.hpp"
#include "tilefft/tilefft.hpp"

namespace tilefft {
namespace {

/// Through a DCT of type 3, which for one point is no arithmetic but a product with 1.
void convert(void* from, DType stored, void* to, DType wanted, std::int64_t count) {
  Plan({from, stored, {count, 1}}, {to, wanted, {count, 1}},
       {.axes = {1}, .kind = Kind::dct, .type = 3})({from, stored, {count, 1}},
                                                    {to, wanted, {count, 1}});
}

template <class Narrow>
void check_conversions(DType type) {
  std::vector<std::uint16_t> bits(1 << 16);
  std::iota(bits.begin(), bits.end(), 0);
  std::vector<float> values(bits.size());
  convert(bits.data(), type, values.data(), DType::float32, std::ssize(bits));
  std::vector<float> near;
  for (std::size_t i = 0; i < bits.size(); ++i) {
    const auto expected = static_cast<float>(std::bit_cast<Narrow>(bits[i]));
    ASSERT_TRUE(values[i] == expected || (std::isnan(values[i]) && std::isnan(expected))) << i;
    if (i == 0 || !std::isfinite(expected) || expected == 0) continue;
    const float tie = values[i - 1] / 2 + expected / 2;
    near.insert(near.end(),
                {expected, tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)});
  }
  near.insert(near.end(), {65519.0F, 65520.0F, 3.4e38F, HUGE_VALF, -HUGE_VALF, NAN});
  std::vector<Narrow> rounded(near.size(), Narrow(0.0F));
  convert(near.data(), DType::float32, rounded.data(), type, std::ssize(near));
  for (std::size_t i = 0; i + 1 < near.size(); ++i)
    ASSERT_EQ(static_cast<float>(rounded[i]), static_cast<float>(Narrow(near[i]))) << near[i];
  EXPECT_TRUE(std::isnan(static_cast<float>(rounded.back())));
}

TEST(Simd, HalvesConvertAsScalarsDo) { check_conversions<Float16>(DType::float16); }
TEST(Simd, BfloatsConvertAsScalarsDo) { check_conversions<Bfloat16>(DType::bfloat16); }

template <class Real>
void check_polar_form() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> parts{0, Limits::denorm_min(), Limits::min(), Limits::max() / 2,
                          Limits::infinity()};
  for (Real size = 1e-30; size<1e30; size *= size> 0.01 && size < 100 ? 1.21 : 977)
    parts.push_back(size);
  std::vector<std::complex<Real>> values;
  for (const Real re : parts) {
    for (const Real im : parts)
      values.insert(values.end(), {{re, im}, {-re, im}, {re, -im}, {-re, -im}});
  }
  const Dims shape{std::ssize(values), 1};
  std::vector<Real> sizes(values.size());
  std::vector<Real> angles(values.size());
  fft({values.data(), shape}, {sizes.data(), shape}, {.axes = {1}, .store = {steps::magnitude()}});
  fft({values.data(), shape}, {angles.data(), shape}, {.axes = {1}, .store = {steps::angle()}});
  std::vector<std::complex<Real>> signs(values.size());
  fft({values.data(), shape}, {signs.data(), shape}, {.axes = {1}, .store = {steps::sign()}});
  const auto is_near = [](Real found, Real expected) {
    return found == expected ||
           std::abs(found - expected) <=
               3 * Limits::epsilon() * std::abs(expected) + Limits::denorm_min();
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_PRED2(is_near, sizes[i], std::abs(values[i])) << values[i];
    // An imaginary part of -0 counts as 0.
    ASSERT_PRED2(is_near, angles[i], std::atan2(values[i].imag() + 0, values[i].real()))
        << values[i];
    const std::complex<long double> exact = values[i];
    if (std::isinf(std::abs(exact))) continue;
    const auto sign = std::complex<Real>(sizes[i] == 0 ? exact : exact / std::abs(exact));
    ASSERT_LE(std::abs(signs[i] - sign), 3 * Limits::epsilon()) << values[i];
  }
}

TEST(Simd, MagnitudesAndAnglesOfFloatsHoldOverTheWholeRange) { check_polar_form<float>(); }
TEST(Simd, MagnitudesAndAnglesOfDoublesHoldOverTheWholeRange) { check_polar_form<double>(); }

}  // namespace
}  // namespace tilefft
