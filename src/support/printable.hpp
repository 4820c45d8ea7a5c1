// Makes counts, and text from a user or a file, fit for a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace tilefft {

/// Valid UTF-8 that a terminal only shows: controls and stray bytes become escapes such as \x1b.
inline std::string printable(std::string_view text) {
  const std::string literal = fmt::format("{:?}", text);
  std::string result;
  for (std::size_t i = 1; i + 1 < literal.size(); ++i) {
    if (literal[i] == '\\' && (literal[i + 1] == '\\' || literal[i + 1] == '"')) ++i;
    result += literal[i];
  }
  return result;
}

/// "1 sample" or "2 samples".
inline std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tilefft
