// What one line of a table means, once its dialect is known.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace tilefft::cli {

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
std::optional<double> parse_number(std::string_view cell, const Dialect& dialect);

/// Empty, or a word for no value such as "NA".
bool is_missing(std::string_view cell);

/// Holds only separators, spaces and empty cells.
bool is_blank(std::string_view line);

/// The text of a line that is a comment.
std::optional<std::string_view> comment_in(std::string_view line);

}  // namespace tilefft::cli
