// Draws an explanation in SVG. Fonts differ between viewers, so widths are generous estimates.
#include <array>

#include "explain/page.hpp"
#include "support/svg.hpp"

namespace tilefft {
namespace {

using namespace explaining;

constexpr double margin = 16;
constexpr double line_height = 19;
constexpr double cell_height = 24;
/// Of a character in the monospaced font, and on average in the other.
constexpr double code_advance = 7.3;
constexpr double prose_advance = 7.1;
constexpr std::string_view monospaced = R"(font-family="monospace" font-size="12")";

double box_width(std::size_t characters) {
  return static_cast<double>(characters) * code_advance + 14;
}

class Picture final : public Canvas {
 public:
  explicit Picture(const Explanation& explanation) : job_(explanation) {}

  std::string document() const {
    return svg_.document(right_ + margin, y_ + margin, title_of(job_));
  }

  void line(Tone tone, const std::string& words) override {
    const std::size_t indent = std::min(words.find_first_not_of(' '), words.size());
    const double x = margin + static_cast<double>(indent) * code_advance;
    const std::string_view attributes = tone == Tone::heading ? R"(font-weight="bold")"
                                        : tone == Tone::code  ? monospaced
                                        : tone == Tone::alarm ? R"(fill="#b3261e")"
                                                              : R"(fill="#333")";
    svg_.text(x, y_ + 14, words.substr(indent), attributes);
    const double advance =
        tone == Tone::heading ? 8 : (tone == Tone::code ? code_advance : prose_advance);
    reach(x + static_cast<double>(words.size() - indent) * advance);
    y_ += line_height;
  }

  void space() override { y_ += 14; }

  void grid(const Grid& grid) override {
    std::vector<double> edges{margin + box_width(label_width(grid))};
    const double width = box_width(cell_width(grid));
    y_ += 4;
    for (const std::string& heading : grid.columns) {
      if (!heading.empty()) caption(edges.back() + width / 2, y_ + 13, heading, "middle");
      edges.push_back(edges.back() + (heading.empty() ? box_width(3) : width));
    }
    reach(edges.back());
    y_ += line_height;
    for (const GridRow& row : grid.rows) {
      if (row.tiers.empty()) {
        caption(edges[0] - 6, y_ + 15, ":", "end");
        caption(edges[0] + 6, y_ + 15, row.label, "start");
        reach(edges[0] + box_width(row.label.size()));
        y_ += cell_height;
      } else {
        draw_row(row, edges);
      }
    }
  }

  void key(const Cell& sample, std::size_t width, const std::vector<std::string>& lines) override {
    y_ += 4;
    box(sample, margin, y_, box_width(width));
    if (sample.shared) outline(margin, y_, box_width(width), 1);
    const double x = margin + box_width(width) + 10;
    for (const std::string& line : lines) {
      svg_.text(x, y_ + 16, line, R"(fill="#333")");
      reach(x + static_cast<double>(line.size()) * prose_advance);
      y_ += line_height;
    }
    y_ += cell_height - line_height;
  }

 private:
  void reach(double x) { right_ = std::max(right_, x); }

  void caption(double x, double y, const std::string& words, std::string_view anchor) {
    svg_.text(x, y, words, fmt::format(R"({} fill="#666" text-anchor="{}")", monospaced, anchor));
  }

  void draw_row(const GridRow& row, const std::vector<double>& edges) {
    caption(edges[0] - 6, y_ + 16, row.label, "end");
    for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
      const double width = edges[i + 1] - edges[i];
      bool shared = false;
      double y = y_;
      for (const std::vector<Cell>& tier : row.tiers) {
        box(tier[i], edges[i], y, width);
        shared = shared || tier[i].shared;
        y += cell_height;
      }
      if (shared) outline(edges[i], y_, width, row.tiers.size());
    }
    y_ += cell_height * static_cast<double>(row.tiers.size()) + (row.tiers.size() > 1 ? 4 : 0);
  }

  void rectangle(double x, double y, double width, double height, std::string_view paint) {
    svg_.add(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="2" {}/>)", x + 1,
             y + 1, width - 2, height - 2, paint);
  }

  void outline(double x, double y, double width, std::size_t tiers) {
    rectangle(x, y, width, cell_height * static_cast<double>(tiers),
              R"(fill="none" stroke="#222")");
  }

  std::string paint_of(const Cell& cell) const {
    static constexpr std::array fills{"#a6cee3", "#fdd0a2", "#b2df8a", "#fbb4c4", "#cab2d6",
                                      "#fff2a0", "#9fe0d6", "#f4a98c", "#b8bdf5", "#d9cfa8"};
    switch (cell.mark) {
      case Mark::element:
        return fmt::format(R"(fill="{}")",
                           fills[job_.diagram->colour_of(cell.transform) % fills.size()]);
      case Mark::gap:
        return R"(fill="white" stroke="#ccc")";
      case Mark::zero:
      case Mark::cropped:
        return R"(fill="white" stroke="#777" stroke-dasharray="3 2")";
      case Mark::stored:
        return R"(fill="#dde6f0" stroke="#777")";
      default:
        return R"(fill="#ddd")";
    }
  }

  void box(const Cell& cell, double x, double y, double width) {
    if (cell.mark == Mark::blank) return;
    if (cell.mark != Mark::elided) rectangle(x, y, width, cell_height, paint_of(cell));
    svg_.text(x + width / 2, y + 16, cell.label,
              fmt::format(R"({} text-anchor="middle")", monospaced));
  }

  const Explanation& job_;
  Svg svg_;
  double y_ = margin;
  double right_ = 0;
};

}  // namespace

std::string Explanation::svg(ExplanationStyle style) const {
  Picture picture(*this);
  draw_page(*this, style, picture);
  return picture.document();
}

}  // namespace tilefft
