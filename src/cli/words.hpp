// Text that comes from a user or a file, on its way into comparisons and messages.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "support/printable.hpp"

namespace tilefft::cli {

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  return result;
}

inline std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

inline bool parse_integer(std::string_view text, std::int64_t& value) {
  text = trimmed(text);
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && rest == text.end();
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

/// At most `letters` code points of UTF-8.
inline std::string shortened(std::string_view text, std::size_t letters) {
  const std::string start = fmt::format("{:.{}}", text, letters);
  return start == text ? start : fmt::format("{:.{}}…", text, letters - 1);
}

/// For a message.
inline std::string in_quotes(std::string_view text) {
  return '"' + shortened(printable(text.substr(0, 200)), 40) + '"';
}

}  // namespace tilefft::cli
