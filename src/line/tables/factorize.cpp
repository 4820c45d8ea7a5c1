#include "line/tables/factorize.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace tilefft {
namespace {

constexpr std::array primes{2, 3, 5, 7, 11, 13};
static_assert(primes.back() == largest_radix_prime);

void extend(int rest, int max_radix, int stages, std::vector<int>& radices,
            std::vector<std::vector<int>>& choices) {
  if (stages == 0 || rest == 1) {
    if (stages == 0 && rest == 1) choices.push_back(radices);
    return;
  }
  for (int radix = std::min(rest, max_radix); radix > 1; --radix) {
    if (rest % radix != 0) continue;
    radices.push_back(radix);
    extend(rest / radix, radix, stages - 1, radices, choices);
    radices.pop_back();
  }
}

/// The least multiple of `product` from `least` up that adds only the first `count` primes.
std::int64_t least_multiple(std::int64_t product, std::int64_t least, int count) {
  if (count == 1) {
    while (product < least) product *= 2;
    return product;
  }
  std::int64_t best = least_multiple(product, least, count - 1);
  while (product < least && product <= best / primes[count - 1]) {
    product *= primes[count - 1];
    best = std::min(best, least_multiple(product, least, count - 1));
  }
  return best;
}

/// The greatest number up to `most` that has only the first `count` primes.
std::int64_t greatest_product(std::int64_t most, int count) {
  if (count == 1)
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(most)));
  const std::int64_t without = greatest_product(most, count - 1);
  const int prime = primes[count - 1];
  return most < prime ? without : std::max(without, prime * greatest_product(most / prime, count));
}

int count_of_primes(int largest) {
  return static_cast<int>(std::ranges::upper_bound(primes, largest) - primes.begin());
}

}  // namespace

std::int64_t rough_part(std::int64_t length) {
  for (const int prime : primes) {
    while (length % prime == 0) length /= prime;
  }
  return length;
}

bool has_butterflies(std::int64_t length) {
  length = rough_part(length);
  for (const int prime : {17, 19, 23, 29, 31}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

bool are_round(std::span<const std::int64_t> lengths) {
  // The product of the largest power of 2 or of 10 in each length, and that of the lengths.
  double units = 1;
  double points = 1;
  int count = 0;
  for (const std::int64_t length : lengths) {
    if (next_smooth(length, 7) != length) return false;
    std::int64_t tens = 1;
    while (length % (10 * tens) == 0) tens *= 10;
    units *= static_cast<double>(std::max(tens, length & -length));
    points *= static_cast<double>(length);
    count += length > 1 ? 1 : 0;
  }
  // A kernel of its own keeps a small plane on chip, which saves a whole pass.
  if (count > 1) return units >= 1024 || points <= 1 << 14;
  return units == points || (units >= 64 && points <= 9 * units);
}

std::vector<std::int64_t> padded_lengths(std::int64_t least, int largest_odd_part) {
  std::vector<std::int64_t> lengths;
  for (const int odd : {1, 3, 5, 7, 9, 15, 21, 25, 27, 45, 49, 75, 81, 105, 135}) {
    const std::int64_t length = least_multiple(odd, least, 1);
    if (odd <= largest_odd_part && length <= least_multiple(1, least, 1)) lengths.push_back(length);
  }
  return lengths;
}

std::int64_t next_smooth(std::int64_t least, int largest_prime) {
  return least_multiple(1, least, count_of_primes(largest_prime));
}

std::int64_t previous_smooth(std::int64_t most, int largest_prime) {
  return greatest_product(most, count_of_primes(largest_prime));
}

std::vector<std::vector<int>> radix_choices(int length, int max_radix, int extra_stages) {
  if (length == 1) return {{1}};
  std::vector<std::vector<int>> choices;
  std::vector<int> radices;
  for (int stages = 1; extra_stages >= 0; ++stages) {
    extend(length, max_radix, stages, radices, choices);
    if (!choices.empty()) --extra_stages;
  }
  return choices;
}

}  // namespace tilefft
