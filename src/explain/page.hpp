// Lays an explanation out once, for both the terminal and SVG.
#pragma once

#include "explain/diagram.hpp"

namespace tilefft::explaining {

enum class Tone { heading, prose, code, alarm };

/// What draws a page, from the top down.
class Canvas {
 public:
  Canvas() = default;
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  virtual ~Canvas() = default;

  /// `words` fit on one line, and may start with spaces.
  virtual void line(Tone tone, const std::string& words) = 0;
  virtual void space() = 0;
  virtual void grid(const Grid& grid) = 0;
  /// `sample` in a box of `width` characters, then the lines of its meaning.
  virtual void key(const Cell& sample, std::size_t width,
                   const std::vector<std::string>& lines) = 0;
};

/// "forward C2C on cpu"
std::string title_of(const Explanation& explanation);

void draw_page(const Explanation& explanation, ExplanationStyle style, Canvas& canvas);

/// The characters that the widest cell or heading needs, and the widest label of a drawn row.
std::size_t cell_width(const Grid& grid);
std::size_t label_width(const Grid& grid);

}  // namespace tilefft::explaining
