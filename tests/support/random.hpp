// Seeded draws that are the same with every standard library, unlike its distributions.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

#include "tilefft/dims.hpp"

namespace tilefft::testing {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(int n) { return between(1, n) == 1; }
  /// From -1 to 1.
  double real() { return static_cast<double>(engine_() >> 11) * 0x1p-52 - 1; }

  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[between(1, static_cast<std::int64_t>(items.size())) - 1];
  }

  Dims permutation(int size) {
    Dims order;
    for (int i = 0; i < size; ++i) {
      order.push_back(i);
      std::swap(order[i], order[between(0, i)]);
    }
    return order;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tilefft::testing
