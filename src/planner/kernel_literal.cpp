#include "planner/kernel_literal.hpp"

#include <vector>

#include <fmt/format.h>

namespace tilefft {
namespace {

/// Each overload unpacks its struct whole, so a new member breaks the build until it is spelled.
struct Speller {
  template <class... Members>
  std::string braces(const Members&... members) const {
    return fmt::format("{{{}}}", fmt::join(std::vector<std::string>{(*this)(members)...}, ","));
  }

  template <class Range>
  std::string each(const Range& items) const {
    std::vector<std::string> spelled;
    for (const auto& item : items) spelled.push_back((*this)(item));
    return fmt::format("{{{}}}", fmt::join(spelled, ","));
  }

  std::string operator()(std::integral auto value) const { return fmt::to_string(value); }
  std::string operator()(LineKind kind) const {
    return fmt::format("LineKind({})", static_cast<int>(kind));
  }
  std::string operator()(tile::thread_order order) const {
    return fmt::format("tile::thread_order({})", static_cast<int>(order));
  }
  template <class T, int Capacity>
  std::string operator()(const tile::list<T, Capacity>& items) const {
    return each(items);
  }
  template <std::size_t Size>
  std::string operator()(const int (&items)[Size]) const {
    return each(items);
  }

  std::string operator()(const Run& value) const {
    const auto& [first, count, at] = value;
    return braces(first, count, at);
  }
  std::string operator()(const Window& value) const {
    const auto& [head, wrapped] = value;
    return braces(head, wrapped);
  }
  std::string operator()(const LineSide& value) const {
    const auto& [window, real, contiguous, paired] = value;
    return braces(window, real, contiguous, paired);
  }
  std::string operator()(const LineForm& value) const {
    const auto& [kind, length, source, sink] = value;
    return braces(kind, length, source, sink);
  }
  std::string operator()(const tile::shared_layout& value) const {
    const auto& [strides, period, skew] = value;
    return braces(strides, period, skew);
  }
  std::string operator()(const tile::fft_stage& value) const {
    const auto& [radix, butterflies, order, exchange] = value;
    return braces(radix, butterflies, order, exchange);
  }
  std::string operator()(const tile::fft_shape& value) const {
    const auto& [lines, stages] = value;
    return braces(lines, stages);
  }
  std::string operator()(const Staging& value) const {
    const auto& [used, interleave, layout] = value;
    return braces(used, interleave, layout);
  }
  std::string operator()(const LineKernel& value) const {
    const auto& [is_double, form, fft, load, store, resident_blocks] = value;
    return braces(is_double, form, fft, load, store, resident_blocks);
  }
};

}  // namespace

std::string to_literal(const LineKernel& kernel) { return Speller{}(kernel); }

}  // namespace tilefft
