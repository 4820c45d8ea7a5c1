// Finds a table's parts in its first lines: where the data starts below titles and headers, what
// the columns are called, and which of them are channels.
#pragma once

#include "cli/spectrum/read/text_dialect.hpp"

namespace tilefft::cli {

struct Column {
  std::size_t index = 0;
  /// Printable, and empty without a header.
  std::string name;
  /// From a row of units below the header.
  std::string unit;

  /// For a message: `column 2 ("left")`.
  std::string label() const;
};

struct Table {
  Dialect dialect;
  /// An index into the lines.
  std::size_t first_row = 0;
  /// No number may stand in a later column.
  std::size_t width = 0;
  std::vector<Column> channels;
  std::optional<Column> time;
  std::vector<std::string> warnings;
};

/// `comments` are those among the `lines`: NumPy writes its header as one.
Table find_table(std::span<const Line> lines, std::span<const Line> comments,
                 const ReadOptions& options);

}  // namespace tilefft::cli
