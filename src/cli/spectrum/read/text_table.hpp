// Finds a table's parts in its first lines: where the data starts below titles and headers, what
// the columns are called, and which of them are channels.
#pragma once

#include "cli/spectrum/read/text_cells.hpp"
#include "cli/spectrum/read/time_column.hpp"

namespace tilefft::cli {

struct Table {
  Dialect dialect;
  /// The data starts at this index into the lines, and has no number past `width` columns.
  std::size_t first_row = 0, width = 0;
  std::vector<Column> channels;
  /// The times, or else a column that counts rows.
  std::optional<Column> clock;
};

/// Gives `signal` its channels, its warnings and the rate in an instrument's header.
Table find_table(std::span<const Line> lines, const ReadOptions& options, Signal& signal);

}  // namespace tilefft::cli
