#include <cmath>

#include <gtest/gtest.h>

#include "line/scalars.hpp"

namespace tilefft {
namespace {

/// Checks every finite value against its definition, and the rounding on both sides of each tie.
template <class Narrow>
void check_format(int fraction_bits, int bias) {
  const int infinity = (2 * bias + 1) << fraction_bits;
  const auto defined = [&](int bits) {
    const int exponent = bits >> fraction_bits;
    const int fraction =
        bits - (exponent << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(static_cast<double>(fraction), std::max(exponent, 1) - bias - fraction_bits);
  };
  for (int bits = 0; bits < infinity; ++bits) {
    const auto value = static_cast<float>(defined(bits));
    ASSERT_EQ(Narrow(value).bits, bits);
    ASSERT_EQ(static_cast<float>(Narrow(-value)), -value);
    const auto tie = static_cast<float>((defined(bits) + defined(bits + 1)) / 2);
    ASSERT_EQ(Narrow(tie).bits, bits + bits % 2);
    ASSERT_EQ(Narrow(std::nextafter(tie, 0.0F)).bits, bits);
    ASSERT_EQ(Narrow(std::nextafter(tie, HUGE_VALF)).bits, bits + 1);
  }
  EXPECT_EQ(static_cast<float>(Narrow(-HUGE_VALF)), -HUGE_VALF);
  EXPECT_TRUE(std::isnan(static_cast<float>(Narrow(NAN))));
}

TEST(Scalars, HalfRoundsToTheNearestEven) { check_format<Float16>(10, 15); }

TEST(Scalars, BfloatRoundsToTheNearestEven) { check_format<Bfloat16>(7, 127); }

}  // namespace
}  // namespace tilefft
