#include "cpu/plan/radices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

namespace tilefft::cpu_backend {

namespace {

/// What a radix costs if its points fit the registers. Planning asks too often to work it out.
struct RadixFacts {
  bool is_prime = false;
  double cost = 0;
};

constexpr auto radix_facts = [] {
  std::array<RadixFacts, max_prime_radix + 1> all{};
  for (int radix = 2; radix <= max_prime_radix; ++radix) {
    all[radix] = {tile::is_prime(radix), 1.3 + 3.0 / radix};
    for (int prime = 2, rest = radix; rest > 1; ++prime) {
      for (; rest % prime == 0; rest /= prime) all[radix].cost += prime == 2 ? 0.55 : 0.32 * prime;
    }
  }
  return all;
}();

}  // namespace

std::int64_t unstaged_part(std::int64_t length) {
  for (int factor = 2; factor <= max_prime_radix && length > max_prime_radix; ++factor) {
    while (radix_facts[factor].is_prime && length % factor == 0) length /= factor;
  }
  return length <= max_prime_radix ? 1 : length;
}

bool RadixChooser::is_prime_radix(int radix) { return radix_facts[radix].is_prime; }

void RadixChooser::offer(int radix) {
  if (offered_.empty()) offered_.reserve(radix);
  offered_.push_back(radix);
  const double fill = static_cast<double>(radix) / registers_;
  const double spills = 2.4 * std::clamp(fill - 0.625, 0.0, 0.375) + std::max(fill - 1, 0.0);
  costs_[radix] = radix > largest_radix_prime && is_prime_radix(radix)
                      ? 4.5 + 0.33 * radix
                      : radix_facts[radix].cost + spills;
}

double RadixChooser::conflict_cost(int radix, std::ptrdiff_t stride) const {
  constexpr std::ptrdiff_t way_bytes = 4096;
  constexpr int ways = 8;
  const int sets = way_bytes >> std::countr_zero(static_cast<std::size_t>(stride | way_bytes));
  return radix > ways * sets ? 3 : 0;
}

std::vector<int> RadixChooser::radices_of(std::int64_t length, std::ptrdiff_t in_stride,
                                          std::ptrdiff_t out_stride, double* cost) {
  const auto end_cost = [&](int radix, std::ptrdiff_t stride) {
    return stage_cost(radix) + (stride == 0 ? 0 : conflict_cost(radix, length / radix * stride));
  };
  double least = length == 1 ? 0 : HUGE_VAL;
  std::pair<int, int> ends{1, 1};
  for (const int first : offered_) {
    if (length % first != 0) continue;
    const std::int64_t rest = length / first;
    // The first stage has no twiddles, and a larger one has fewer places to spill.
    const double first_cost = end_cost(first, in_stride) - 1.3 - 0.01 * first;
    if (first_cost + best(rest).cost >= least + 1e-9) continue;
    if (rest == 1 && first_cost < least)
      std::tie(least, ends) = std::pair{first_cost, std::pair{first, 1}};
    for (const int last : offered_) {
      if (rest % last != 0) continue;
      const double total = first_cost + best(rest / last).cost + end_cost(last, out_stride);
      if (total < least) std::tie(least, ends) = std::pair{total, std::pair{first, last}};
    }
  }
  std::vector<int> radices{ends.first};
  for (std::int64_t left = length / ends.first / ends.second; left > 1; left /= radices.back())
    radices.push_back(best(left).radix);
  if (ends.second > 1) radices.push_back(ends.second);
  if (cost != nullptr) *cost = least;
  return radices;
}

RadixChooser::Best RadixChooser::best(std::int64_t length) {
  if (length == 1) return {1, 0, 1};
  const auto place = [&] { return std::ranges::lower_bound(known_, length, {}, &Best::length); };
  if (const auto known = place(); known != known_.end() && known->length == length) return *known;
  Best least{length, HUGE_VAL, 0};
  for (const int radix : offered_) {
    if (radix > length || length % radix != 0) continue;
    const double cost = stage_cost(radix) + best(length / radix).cost;
    if (cost < least.cost) least = {length, cost, radix};
  }
  known_.reserve(32);
  return *known_.insert(place(), least);
}

}  // namespace tilefft::cpu_backend
