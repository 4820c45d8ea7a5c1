// What a line of a table means. Where two readings give different numbers and nothing in the first
// lines decides, the user is asked.
#pragma once

#include <span>

#include "cli/spectrum/read/source.hpp"

namespace tilefft::cli {

inline constexpr auto none = std::string_view::npos;

struct Line {
  std::int64_t number = 0;
  /// The comment is the one right above, where NumPy writes its header.
  std::string text, comment;
};

struct Dialect {
  /// A space stands for any run of spaces and tabs.
  char separator = ';';
  char decimal = '.';
  /// Whether 1,234 may be a thousand and more. Only if the decimal mark is certain.
  bool grouping = false;
};

using Cells = std::vector<std::string_view>;

/// Cells lose their outer spaces and quotes. A doubled quote inside stays doubled.
void split_cells(std::string_view line, char separator, Cells& cells);
/// "nan" and "inf" are numbers.
template <class Real = double>
std::optional<Real> parse_number(std::string_view cell, const Dialect& dialect);
/// Empty, or a word for no value such as "NA".
bool is_missing(std::string_view cell);
/// Holds only separators, spaces and empty cells.
bool is_blank(std::string_view line);
/// The text of a trimmed line that is a comment.
std::optional<std::string_view> comment_in(std::string_view line);
Dialect find_dialect(std::span<const Line> lines, const ReadOptions& options);

}  // namespace tilefft::cli
