// Draws an explanation in ASCII. Colour only repeats what the labels say.
#include <array>

#include <fmt/format.h>

#include "explain/page.hpp"

namespace tilefft {
namespace {

using namespace explaining;

class Terminal final : public Canvas {
 public:
  Terminal(const Explanation& explanation, bool colour) : job_(explanation), colour_(colour) {}

  const std::string& text() const { return text_; }

  void line(Tone tone, const std::string& words) override {
    end_line(painted(words, tone == Tone::heading ? "1" : (tone == Tone::alarm ? "31" : "")));
  }

  void space() override { text_ += '\n'; }

  void grid(const Grid& grid) override {
    const std::size_t margin = label_width(grid) + 2;
    const std::size_t widest = cell_width(grid);
    const auto width = [&](std::size_t i) { return grid.columns[i].empty() ? 3 : widest; };
    std::string headings(margin + 1, ' ');
    for (std::size_t i = 0; i < grid.columns.size(); ++i) {
      headings += fmt::format(" {:<{}}", grid.columns[i], width(i));
    }
    end_line(painted(headings, faint));
    for (const GridRow& row : grid.rows) {
      if (row.tiers.empty())
        end_line(painted(fmt::format("{:>{}}  {}", ":", margin, row.label), faint));
      for (const std::vector<Cell>& tier : row.tiers) {
        std::string line = painted(
            fmt::format("{:>{}} ", &tier == row.tiers.data() ? row.label : "", margin), faint);
        for (std::size_t i = 0; i < tier.size(); ++i) line += ' ' + boxed(tier[i], width(i));
        end_line(line);
      }
    }
  }

  void key(const Cell& sample, std::size_t width, const std::vector<std::string>& lines) override {
    for (const std::string& line : lines) {
      end_line(
          fmt::format("  {}  {}", boxed(&line == lines.data() ? sample : Cell{}, width), line));
    }
  }

 private:
  static constexpr std::string_view faint = "2";

  void end_line(const std::string& line) {
    text_ += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }

  std::string painted(const std::string& words, std::string_view escape) const {
    return colour_ && !escape.empty() ? fmt::format("\033[{}m{}\033[0m", escape, words) : words;
  }

  std::string boxed(const Cell& cell, std::size_t width) const {
    // Pale grounds from the 256-colour cube, under black text.
    static constexpr std::array grounds{153, 223, 157, 218, 183, 229, 159, 216, 147, 187};
    std::string label = fmt::format("{:<{}}", cell.label, width);
    if (cell.mark == Mark::blank || cell.mark == Mark::stored) return label;
    if (cell.mark != Mark::element) return painted(label, faint);
    const std::size_t colour = job_.diagram->colour_of(cell.transform) % grounds.size();
    return painted(label, fmt::format("38;5;16;48;5;{}", grounds[colour]));
  }

  const Explanation& job_;
  bool colour_;
  std::string text_;
};

}  // namespace

std::string Explanation::text(ExplanationStyle style) const {
  Terminal terminal(*this, style.colour);
  draw_page(*this, style, terminal);
  return terminal.text();
}

}  // namespace tilefft
