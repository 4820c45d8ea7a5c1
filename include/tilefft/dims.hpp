// A short list of 64-bit integers: a shape, strides or axes. It never allocates, so a view can be
// made for every call.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <string>

#include "tilefft/error.hpp"

namespace tilefft {

inline constexpr int max_rank = 16;

class Dims {
 public:
  Dims() = default;

  /// `{2, 3, 4}`, from any mix of integer types.
  template <std::integral... Integers>
  Dims(Integers... values) {
    static_assert(sizeof...(values) <= max_rank, "tilefft::Dims: at most 16 axes; merge some");
    static_assert(((!std::same_as<Integers, bool> && !std::same_as<Integers, char>)&&...),
                  "tilefft::Dims: a bool or a char is no length or axis; list integers");
    (push_back(static_cast<std::int64_t>(values)), ...);
  }

  /// From a container of integers.
  template <class Range>
  requires std::integral<typename Range::value_type> Dims(const Range& values) {
    for (const auto value : values) push_back(static_cast<std::int64_t>(value));
  }

  void push_back(std::int64_t value) {
    if (size_ == max_rank) {
      throw InvalidArgument("rank: more than " + std::to_string(max_rank) +
                            " axes, counting one for segments or for the parts of a complex DCT. "
                            "Merge batch axes, or loop over some of them.");
    }
    values_[size_++] = value;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::int64_t operator[](std::int64_t i) const { return begin()[i]; }
  std::int64_t& operator[](std::int64_t i) { return begin()[i]; }
  std::int64_t back() const { return end()[-1]; }
  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return begin() + size_; }
  std::int64_t* begin() { return values_.data(); }
  std::int64_t* end() { return begin() + size_; }

  bool operator==(const Dims& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  std::array<std::int64_t, max_rank> values_{};
  int size_ = 0;
};

}  // namespace tilefft
