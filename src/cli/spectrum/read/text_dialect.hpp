// Works out a table's separator and decimal mark from its first lines. Where two readings give
// different numbers and nothing decides, it asks.
#pragma once

#include <span>

#include "cli/spectrum/read/source.hpp"
#include "cli/spectrum/read/text_cells.hpp"

namespace tilefft::cli {

struct Line {
  std::int64_t number = 0;
  std::string text;
};

/// The lines to judge by: titles and headers are taken to end before them.
inline std::span<const Line> later_half(std::span<const Line> lines) {
  return lines.subspan(lines.size() / 2);
}

/// `lines` has at least one, and no blank line or comment.
Dialect find_dialect(std::span<const Line> lines, const ReadOptions& options);

}  // namespace tilefft::cli
