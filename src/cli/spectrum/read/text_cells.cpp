#include "cli/spectrum/read/text_cells.hpp"

#include <charconv>

#include "cli/words.hpp"

namespace tilefft::cli {
namespace {

constexpr auto none = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool consume(std::string_view& text, std::string_view prefix) {
  const bool present = text.starts_with(prefix);
  if (present) text.remove_prefix(prefix.size());
  return present;
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || rest != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Of the quoted cell that `text` starts with.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != none && text.substr(at, 2) == "\"\"") at = text.find('"', at + 2);
  return at;
}

}  // namespace

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  if (const std::size_t remark = line.find(" # "); remark != none && line.find('"') == none) {
    const std::string_view before = trimmed(line.substr(0, remark));
    if (!before.empty() && is_digit(before.back())) line = before;
  }
  const std::string_view separators = separator == ' ' ? " \t" : std::string_view(&separator, 1);
  for (std::size_t end = 0; end != none; line.remove_prefix(std::min(end + 1, line.size()))) {
    if (separator == ' ') line = trimmed(line);
    while (line.starts_with(' ')) line.remove_prefix(1);
    const std::size_t close = line.starts_with('"') ? closing_quote(line) : none;
    end = line.find_first_of(separators, close == none ? 0 : close);
    const std::string_view cell = trimmed(line.substr(0, end));
    const bool is_quoted = close != none && cell.size() == close + 1;
    cells.push_back(is_quoted ? trimmed(cell.substr(1, close - 1)) : cell);
  }
}

std::optional<double> parse_number(std::string_view cell, const Dialect& dialect) {
  if (dialect.decimal == '.') {
    if (const auto value = parse_plain(cell)) return value;
  }
  std::string plain = consume(cell, "-") || consume(cell, "−") ? "-" : "";
  if (plain.empty()) consume(cell, "+");
  const std::string_view first = consume_digits(cell);
  plain += first;
  if (dialect.grouping && !first.empty() && first.size() <= 3 && first[0] != '0') {
    while (consume(cell, dialect.decimal == '.' ? "," : ".") || consume(cell, "'") ||
           consume(cell, "\u00a0") || consume(cell, "\u202f")) {
      const std::string_view group = consume_digits(cell);
      if (group.size() != 3) return std::nullopt;
      plain += group;
    }
  }
  if (consume(cell, {&dialect.decimal, 1})) {
    if (cell.empty() || !is_digit(cell[0])) return std::nullopt;
    plain += '.';
  }
  if (cell.starts_with('-') || cell.find('.') != none) return std::nullopt;
  return parse_plain(plain += cell);
}

bool is_missing(std::string_view cell) {
  return is_one_of(lower_case(cell), {"", "na", "n/a", "#n/a", "null", "none"});
}

bool is_blank(std::string_view line) {
  // Two quotes alone are how a table of one column keeps a missing value.
  return line != "\"\"" && line.find_first_not_of(" \t,;|\"\x1a") == none;
}

std::optional<std::string_view> comment_in(std::string_view line) {
  line = trimmed(line);
  if (line.empty() || is_digit(line[0])) return std::nullopt;
  for (const char* error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (line.starts_with(error)) return std::nullopt;  // A spreadsheet's, in the place of a sample.
  }
  // "#,time" is a header whose first column is the row's number.
  if (line.size() > 1 && line[0] == '#' && is_one_of(line.substr(1, 1), {",", ";"}))
    return std::nullopt;
  const bool is_sox_comment = line.starts_with("; ") && line.find(';', 1) == none && line[2] >= 'A';
  if (consume(line, "#") || consume(line, "%") || consume(line, "//") || consume(line, "```") ||
      (is_sox_comment && consume(line, ";"))) {
    return trimmed(line);
  }
  return std::nullopt;
}

}  // namespace tilefft::cli
