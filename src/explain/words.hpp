// Small pieces of English and of C.
#pragma once

#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/printable.hpp"
#include "tilefft/dims.hpp"

namespace tilefft::explaining {

/// "a, b and c"
template <class Items>
std::string listed(const Items& items) {
  if (items.size() < 2) return fmt::format("{}", fmt::join(items, ""));
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

/// "axis 0", "axes 0 and 2"
inline std::string named_axes(const Dims& axes) {
  return (axes.size() == 1 ? "axis " : "axes ") + listed(axes);
}

/// "{2, 3}"
template <class Items>
std::string braced(const Items& items) {
  return fmt::format("{{{}}}", fmt::join(items, ", "));
}

}  // namespace tilefft::explaining
