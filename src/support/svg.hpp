// Writes SVG. Text is escaped here, so a file name or a column's title stays text.
#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

namespace tilefft {

class Svg {
 public:
  /// Markup of our own. Nothing that a user typed may go through here.
  template <class... Values>
  void add(fmt::format_string<Values...> markup, Values&&... values) {
    body_ += fmt::format(markup, std::forward<Values>(values)...) + '\n';
  }

  /// `words` is UTF-8.
  void text(double x, double y, std::string_view words, std::string_view attributes = "") {
    add(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes, escaped(words));
  }

  /// The whole file, on a white ground so that it reads on a dark page too.
  std::string document(double width, double height, std::string_view title) const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
        R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="sans-serif" font-size="13" role="img">)"
        "\n<title>{2}</title>\n"
        R"(<rect width="100%" height="100%" fill="white"/>)"
        "\n{3}</svg>\n",
        width, height, escaped(title), body_);
  }

 private:
  static std::string escaped(std::string_view words) {
    std::string result;
    for (const char letter : words) {
      if (letter == '&' || letter == '<' || letter == '>') {
        result += fmt::format("&#{};", int{letter});
      } else {
        result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;  // XML has no controls.
      }
    }
    return result;
  }

  std::string body_;
};

}  // namespace tilefft
