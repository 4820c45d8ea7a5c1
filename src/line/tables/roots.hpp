// Many roots of unity of one order, each for a few multiplications where `tile::root_of_unity`
// takes a series.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "tilefft/tile/roots.hpp"

namespace tilefft {

/// A root is a coarse one times a fine one. The fine one is kept less 1, and the coarse one with
/// what it lost to rounding, so that only the last addition rounds by much.
class Roots {
 public:
  explicit Roots(std::int64_t order)
      : bits_(order < 64
                  ? 0
                  : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order))) / 2 - 2) {
    const std::int64_t step = std::int64_t{1} << bits_;
    fine_.reserve(step);
    for (std::int64_t k = 0; k < step; ++k) {
      const Exact root = tile::root_of_unity<long double>(k, order);
      fine_.push_back({static_cast<double>(root.re - 1), static_cast<double>(root.im)});
    }
    // Long double has the digits to spare for most of the coarse ones to be products too.
    const std::int64_t count = (order + step - 1) / step;
    const bool are_products = std::numeric_limits<long double>::digits >= 64 && order >= 64;
    const std::int64_t run =
        are_products ? std::int64_t{1} << std::bit_width(static_cast<std::uint64_t>(count)) / 2 : 1;
    coarse_.reserve(count);
    std::vector<Exact> near(run);
    for (std::int64_t k = 0; k < run; ++k)
      near[k] = tile::root_of_unity<long double>(k * step, order);
    for (std::int64_t first = 0; first < count; first += run) {
      const Exact far = tile::root_of_unity<long double>(first * step, order);
      for (std::int64_t k = 0; k < std::min(run, count - first); ++k) {
        const Exact root = far * near[k];
        const Complex high{static_cast<double>(root.re), static_cast<double>(root.im)};
        coarse_.push_back(
            {high,
             {static_cast<double>(root.re - high.re), static_cast<double>(root.im - high.im)}});
      }
    }
  }

  /// exp(-2 pi i power / order), for a power from 0 to below the order.
  template <class Real>
  tile::complex<Real> at(std::int64_t power) const {
    const auto& [high, low] = coarse_[power >> bits_];
    const Complex root = high + (low + high * fine_[power & (std::ssize(fine_) - 1)]);
    return {static_cast<Real>(root.re), static_cast<Real>(root.im)};
  }

 private:
  using Complex = tile::complex<double>;
  using Exact = tile::complex<long double>;

  int bits_;
  std::vector<Complex> fine_;
  std::vector<std::pair<Complex, Complex>> coarse_;
};

}  // namespace tilefft
