// The built-in steps on vectors, as rules for `map_rows`.
#pragma once

#include <numbers>

#include "cpu/elements/simd.hpp"

namespace tilefft::cpu_backend {

/// A value over a power of two, which leaves squares that neither overflow nor vanish.
template <class V>
struct Normalized {
  typename V::Lanes power;
  typename V::Lanes re;
  typename V::Lanes im;

  explicit Normalized(const typename V::Parts& value) {
    using Limits = std::numeric_limits<typename V::Real>;
    const auto exponent = [](auto part) {
      return V::from_bits(V::bits(part) & V::bits(V::all(Limits::infinity())));
    };
    const auto least = V::all(Limits::min());
    power = V::smaller(V::larger(V::larger(exponent(value.re), exponent(value.im)), least),
                       V::all(1 / Limits::min()));
    const auto inverse = V::from_bits(V::bits(V::all(1)) - V::bits(power) + V::bits(V::all(1)));
    re = value.re * inverse;
    im = value.im * inverse;
  }

  typename V::Lanes magnitudes() const { return V::root(re * re + im * im); }
};

/// (atan(x) / x - 1) / x^2, given x^2, up to x = tan(pi / 8). They are Chebyshev fits.
template <class V>
typename V::Lanes arctangent_series(typename V::Lanes square) {
  const auto horner = [&](auto... terms) {
    typename V::Lanes sum{};
    ((sum = sum * square + static_cast<typename V::Real>(terms)), ...);
    return sum;
  };
  if constexpr (V::size == 4)
    return horner(-0.0645171887, 0.107436683, -0.142639498, 0.199995403, -0.333333318);
  return horner(-0.019175404711104934, 0.039230447784793095, -0.050854078345894843,
                0.058581409048663283, -0.066645105255089366, 0.076921831253768921,
                -0.090909045753064891, 0.11111111015187019, -0.14285714284665681,
                0.19999999999995517, -0.3333333333333333);
}

/// As atan2, but for an imaginary part of -0, which counts as 0.
template <class V>
typename V::Lanes angles_of(const typename V::Parts& value) {
  using Real = typename V::Real;
  constexpr Real pi = std::numbers::pi_v<Real>;
  const auto zero = V::all(0);
  const auto one = V::all(1);
  const auto re = V::absolute(value.re);
  const auto im = V::absolute(value.im);
  const auto is_steep = im > re;
  // Halves can be added without overflow.
  const auto scale = re > one ? V::all(0.5) : one;
  const auto low = (is_steep ? re : im) * scale;
  const auto high = (is_steep ? im : re) * scale;
  const auto is_far = (low >= high * (std::numbers::sqrt2_v<Real> - 1)) & (low > zero);
  const auto x = (is_far ? (low == high ? zero : low - high) : low) /
                 (is_far ? low + high : (high == zero ? one : high));
  auto angle = (x + x * (x * x * arctangent_series<V>(x * x))) + (is_far ? V::all(pi / 4) : zero);
  angle = is_steep ? pi / 2 - angle : angle;
  angle = V::bits(value.re) < 0 ? pi - angle : angle;
  return value.im < zero ? -angle : angle;
}

namespace rule {

using Index = std::int64_t;

inline constexpr auto copy = []<class V>(V, auto rows, Index i) { return V::load(rows.from + i); };
inline constexpr auto add = []<class V>(V, auto rows, Index i) {
  return V::load(rows.from + i) + V::load(rows.other + i);
};
inline constexpr auto absolute = []<class V>(V, auto rows, Index i) {
  return V::absolute(V::load(rows.from + i));
};
inline constexpr auto square = []<class V>(V, auto rows, Index i) {
  return V::load(rows.from + i) * V::load(rows.from + i);
};
inline constexpr auto add_squares = []<class V>(V, auto rows, Index i) {
  return V::load(rows.to + i) + V::load(rows.from + i) * V::load(rows.from + i);
};
inline constexpr auto multiply = []<class V>(V, auto rows, Index i) {
  return V::load(rows.from + i) * V::load(rows.other + i);
};
inline constexpr auto scale = []<class V>(V, auto rows, Index i) {
  return V::load(rows.from + i) * rows.other[0];
};

inline constexpr auto conjugate = []<class V>(V, auto rows, Index i) {
  return V::load(rows.from + i) * V::alternating(1, -1);
};
inline constexpr auto multiply_complex = []<class V>(V, auto rows, Index i) {
  return V::times(V::load(rows.other + i), V::load(rows.from + i));
};
inline constexpr auto scale_complex = []<class V>(V, auto rows, Index i) {
  const auto value = V::load(rows.from + i);
  const auto swapped = V::shuffle(value, value, [](int lane) { return lane ^ 1; });
  return value * rows.other[0] + swapped * rows.other[1] * V::alternating(-1, 1);
};
inline constexpr auto add_crossed = []<class V>(V, auto rows, Index i) {
  return V::load(rows.to + i) + V::times(V::load(rows.from + i), V::load(rows.other + i), -1);
};

inline constexpr auto multiply_by_reals = []<class V>(V, auto rows, Index i) {
  const auto [low, high] = V::load_values(rows.from + 2 * i);
  const auto factors = V::woven(V::load(rows.other + i), V::load(rows.other + i));
  return typename V::Woven{low * factors.low, high * factors.high};
};
inline constexpr auto widen = []<class V>(V, auto rows, Index i) {
  return V::woven(V::load(rows.from + i), V::all(0));
};
inline constexpr auto real_part = []<class V>(V, auto rows, Index i) {
  return V::load_parts(rows.from + 2 * i).re;
};
inline constexpr auto sum_of_parts = []<class V>(V, auto rows, Index i) {
  const auto [re, im] = V::load_parts(rows.from + 2 * i);
  return re + im;
};
inline constexpr auto squared_magnitude = []<class V>(V, auto rows, Index i) {
  const auto [low, high] = V::load_values(rows.from + 2 * i);
  const auto [re, im] = V::parts_of({low * low, high * high});
  return re + im;
};
inline constexpr auto magnitude = []<class V>(V, auto rows, Index i) {
  const Normalized<V> value(V::load_parts(rows.from + 2 * i));
  return value.magnitudes() * value.power;
};
inline constexpr auto sign = []<class V>(V, auto rows, Index i) {
  const Normalized<V> value(V::load_parts(rows.from + 2 * i));
  const auto magnitudes = value.magnitudes();
  const auto inverse = V::all(1) / (magnitudes == V::all(0) ? V::all(1) : magnitudes);
  return V::woven(value.re * inverse, value.im * inverse);
};
inline constexpr auto angle = []<class V>(V, auto rows, Index i) {
  return angles_of<V>(V::load_parts(rows.from + 2 * i));
};

}  // namespace rule
}  // namespace tilefft::cpu_backend
