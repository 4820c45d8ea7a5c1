// A job's memory as grids of labelled cells, which a terminal and an SVG then draw alike.
//
// Memory is shown in address order, folded into rows at one of the view's strides, so that the
// pattern lines up. Padding and crop have no memory, and get a strip of indices for each axis.
#pragma once

#include <string>
#include <vector>

#include "problem/problem.hpp"
#include "tilefft/explanation.hpp"

namespace tilefft::explaining {

/// Grids and prose keep within this many characters where they can.
inline constexpr int page_width = 80;

enum class Mark { blank, element, more, gap, dropped, stored, zero, cropped, unknown, elided };

struct Cell {
  Mark mark = Mark::blank;
  std::string label{};
  std::int64_t transform = 0;
  /// Whether other elements have the same address.
  bool shared = false;

  bool operator==(const Cell&) const = default;
};

struct GridRow {
  std::string label;
  /// Elements that share an address are stacked in tiers. Rows that are left out have none.
  std::vector<std::vector<Cell>> tiers;

  bool operator==(const GridRow&) const = default;
};

struct Grid {
  /// Their headings, which are empty where columns are left out.
  std::vector<std::string> columns;
  std::vector<GridRow> rows;

  bool operator==(const Grid&) const = default;
};

struct Figure {
  std::string caption;
  /// It has no rows if there is nothing to draw.
  Grid grid;
};

struct LegendEntry {
  Cell sample;
  std::string meaning;
};

}  // namespace tilefft::explaining

namespace tilefft {

struct Explanation::Diagram {
  explicit Diagram(const Problem& problem);

  /// "forward C2C"
  std::string job;
  std::vector<explaining::Figure> input;
  std::vector<explaining::Figure> second;
  std::vector<explaining::Figure> output;
  /// Of the marks that occur.
  std::vector<explaining::LegendEntry> legend;

  /// Numbers the transforms that are drawn from 0, so that neighbours get different colours.
  std::size_t colour_of(std::int64_t transform) const;

 private:
  std::vector<std::int64_t> drawn_;
};

}  // namespace tilefft
