// Chooses the radices of a smooth length. Costs are about the cycles that one vector takes.
#pragma once

#include <array>
#include <vector>

#include "cpu/kernels/kernels.hpp"
#include "line/tables/factorize.hpp"
#include "tilefft/tile/modular.hpp"

namespace tilefft::cpu_backend {

/// The product of the prime factors above `max_prime_radix`.
std::int64_t unstaged_part(std::int64_t length);
inline bool has_stages(std::int64_t length) { return unstaged_part(length) == 1; }

class RadixChooser {
 public:
  /// For `length` and its factors.
  template <class Real>
  RadixChooser(const Kernels<Real>& kernels, std::int64_t length) : registers_(kernels.registers) {
    for (int radix = max_prime_radix; radix > 1; --radix) {
      if (length % radix == 0 && (kernels.has_butterfly(radix) || is_prime_radix(radix)))
        offer(radix);
    }
  }

  /// Falling.
  const std::vector<int>& offered() const { return offered_; }
  /// Of one of those, with its twiddles.
  double stage_cost(int radix) const { return costs_[radix]; }
  /// What is added when points `stride` apart do not fit the ways of the nearest cache.
  double conflict_cost(int radix, std::ptrdiff_t stride) const;
  /// Of the cheapest stages that multiply to `length`.
  double cost_of(std::int64_t length) { return best(length).cost; }
  /// In the order in which they run, between rows that are these bytes apart, or 0 for a buffer.
  std::vector<int> radices_of(std::int64_t length, std::ptrdiff_t in_stride,
                              std::ptrdiff_t out_stride, double* cost = nullptr);

 private:
  struct Best {
    std::int64_t length;
    double cost;
    int radix;
  };
  static bool is_prime_radix(int radix);
  void offer(int radix);
  Best best(std::int64_t length);

  int registers_;
  std::vector<int> offered_;
  std::array<double, max_prime_radix + 1> costs_{};
  /// By length.
  std::vector<Best> known_;
};

}  // namespace tilefft::cpu_backend
