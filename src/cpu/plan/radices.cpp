#include "cpu/plan/radices.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace tilefft::cpu_backend {

bool has_stages(std::int64_t length) {
  for (int factor = 2; factor <= max_prime_radix; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

double RadixChooser::stage_cost(int radix) const {
  if (radix > largest_radix_prime && tile::is_prime(radix)) return 4.5 + 0.33 * radix;
  double cost = 1.3 + 3.0 / radix;
  for (int prime = 2, rest = radix; rest > 1; ++prime) {
    for (; rest % prime == 0; rest /= prime) cost += prime == 2 ? 0.55 : 0.32 * prime;
  }
  const double fill = static_cast<double>(radix) / registers_;
  return cost + 2.4 * std::clamp(fill - 0.625, 0.0, 0.375) + std::max(fill - 1, 0.0);
}

double RadixChooser::conflict_cost(int radix, std::ptrdiff_t stride) const {
  constexpr std::ptrdiff_t way_bytes = 4096;
  constexpr int ways = 8;
  const std::ptrdiff_t sets = way_bytes / std::gcd(stride, way_bytes);
  return radix > ways * sets ? 3 : 0;
}

std::vector<int> RadixChooser::radices_of(std::int64_t length, std::ptrdiff_t in_stride,
                                          std::ptrdiff_t out_stride, double* cost) {
  const auto end_cost = [&](int radix, std::ptrdiff_t stride) {
    return stage_cost(radix) + (stride == 0 ? 0 : conflict_cost(radix, length / radix * stride));
  };
  double least = length == 1 ? 0 : HUGE_VAL;
  std::vector<int> radices{1};
  for (const int first : offered_) {
    if (length % first != 0) continue;
    const std::int64_t rest = length / first;
    // The first stage has no twiddles, and a larger one has fewer places to spill.
    const double first_cost = end_cost(first, in_stride) - 1.3 - 0.01 * first;
    if (rest == 1 && first_cost < least)
      std::tie(least, radices) = std::pair{first_cost, std::vector{first}};
    for (const int last : offered_) {
      if (rest % last != 0) continue;
      const double total = first_cost + best(rest / last).cost + end_cost(last, out_stride);
      if (total >= least) continue;
      least = total;
      radices = {first};
      for (std::int64_t left = rest / last; left > 1; left /= radices.back())
        radices.push_back(best(left).radix);
      radices.push_back(last);
    }
  }
  if (cost != nullptr) *cost = least;
  return radices;
}

RadixChooser::Best RadixChooser::best(std::int64_t length) {
  if (length == 1) return {0, 1};
  if (const auto known = known_.find(length); known != known_.end()) return known->second;
  Best least{HUGE_VAL, 0};
  for (const int radix : offered_) {
    if (length % radix != 0) continue;
    const double cost = stage_cost(radix) + best(length / radix).cost;
    if (cost < least.cost) least = {cost, radix};
  }
  return known_[length] = least;
}

}  // namespace tilefft::cpu_backend
