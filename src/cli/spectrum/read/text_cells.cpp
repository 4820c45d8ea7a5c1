#include "cli/spectrum/read/text_cells.hpp"

#include "cli/spectrum/read/time_column.hpp"

namespace tilefft::cli {
namespace {

constexpr Dialect point{.decimal = '.', .grouping = true}, comma{.decimal = ',', .grouping = true};
/// Leaves a line whole in practice, so that a name with spaces stays one name.
constexpr char one_column = ';';

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_in_no_number(char letter) { return letter >= 'A' && letter != 'e' && letter != 'E'; }

bool consume(std::string_view& text, std::string_view prefix) {
  const bool present = text.starts_with(prefix);
  if (present) text.remove_prefix(prefix.size());
  return present;
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

template <class Real>
std::optional<Real> parse_plain(std::string_view text) {
  Real value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && rest == text.end() ? std::optional(value) : std::nullopt;
}

/// How many digits lie in numbers, dates and labels, or 0 unless most lines split off a number.
std::int64_t digits_explained(std::span<const Line> lines, char separator) {
  std::int64_t digits = 0, split_lines = 0;
  const auto is_number = [](auto cell) {
    return parse_number(cell, point) || parse_number(cell, comma);
  };
  for (Cells cells; const Line& line : lines) {
    split_cells(line.text, separator, cells);
    split_lines += cells.size() > 1 && std::ranges::any_of(cells, is_number);
    for (const std::string_view cell : cells) {
      if (is_number(cell) || std::ranges::any_of(cell, is_in_no_number) || is_stamp(cell))
        digits += std::ranges::count_if(cell, is_digit);
    }
  }
  return 2 * split_lines > std::ssize(lines) ? digits : 0;
}

char find_separator(std::span<const Line> lines, std::optional<char> decimal) {
  const std::span<const Line> later = lines.subspan(lines.size() / 2);  // Below any header.
  char best = one_column;
  // A comma or a space may also stand inside a cell, so a later choice must be clearly better.
  for (std::int64_t most = 0; const char separator : {';', '\t', '|', ',', ' '}) {
    const std::int64_t digits = digits_explained(later, separator);
    if (10 * digits > 11 * most) std::tie(best, most) = std::pair(separator, digits);
  }
  if (best != ',' || decimal == '.') return best;
  if (decimal == ',') return later[0].text.find('"') == none ? one_column : best;

  // "12,5" is two whole numbers, or one with a decimal comma.
  const auto is_one = [](const Line& line) {
    return parse_number(trimmed(line.text), {.decimal = ','}).has_value();
  };
  if (!std::ranges::all_of(later, is_one)) return best;
  const auto first = std::ranges::find_if(lines, is_one);
  for (const Line& line : std::span(first, lines.end())) {
    const std::string_view text = trimmed(line.text);
    const std::size_t at = text.find(',');
    // No whole number is written "-0" or "05".
    if (at == none || text.starts_with("-0,")) return one_column;
    if (text.size() > at + 2 && text[at + 1] == '0') return one_column;
  }
  if (first != lines.begin()) return first[-1].text.find(',') == none ? one_column : best;
  refuse(
      "line {}: {} is two columns, or one decimal number. Give --separator , or --decimal , to say "
      "which.",
      first->number, in_quotes(first->text));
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
    std::size_t close = line.starts_with('"') ? line.find('"', 1) : none;
    while (close != none && line.substr(close, 2) == "\"\"") close = line.find('"', close + 2);
    end = line.find_first_of(separators, close == none ? 0 : close);
    const std::string_view cell = trimmed(line.substr(0, end));
    const bool is_quoted = close != none && cell.size() == close + 1;
    cells.push_back(is_quoted ? trimmed(cell.substr(1, close - 1)) : cell);
  }
}

template <class Real>
std::optional<Real> parse_number(std::string_view cell, const Dialect& dialect) {
  if (const auto value = parse_plain<Real>(cell); value && dialect.decimal == '.') return value;
  std::string plain = consume(cell, "-") || consume(cell, "−") ? "-" : "";
  if (plain.empty()) consume(cell, "+");
  const std::string_view first = consume_digits(cell);
  plain += first;
  const bool may_group = dialect.grouping && !first.empty() && first.size() <= 3 && first[0] != '0';
  while (may_group && (consume(cell, dialect.decimal == '.' ? "," : ".") || consume(cell, "'") ||
                       consume(cell, "\u00a0") || consume(cell, "\u202f"))) {
    const std::string_view group = consume_digits(cell);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (cell.size() > 1 && is_digit(cell[1]) && consume(cell, {&dialect.decimal, 1})) plain += '.';
  if (cell.starts_with('-') || cell.find('.') != none) return std::nullopt;
  return parse_plain<Real>(plain += cell);
}
template std::optional<double> parse_number(std::string_view, const Dialect&);
template std::optional<Time> parse_number(std::string_view, const Dialect&);

bool is_missing(std::string_view cell) {
  return is_one_of(lower_case(cell), {"", "na", "n/a", "#n/a", "null", "none"});
}

bool is_blank(std::string_view line) {
  // Two quotes alone are how a table of one column keeps a missing value.
  return line != "\"\"" && line.find_first_not_of(" \t,;|\"\x1a") == none;
}

std::optional<std::string_view> comment_in(std::string_view line) {
  // A spreadsheet's errors stand in the place of a sample, and "#" may name the row numbers.
  for (auto cell : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#,", "#;"})
    if (line.starts_with(cell)) return std::nullopt;
  if (line.starts_with("; ") && line.rfind(';') == 0 && line[2] >= 'A')
    return line.substr(2);  // SoX
  for (const char* mark : {"#", "%", "//", "```"})
    if (consume(line, mark)) return trimmed(line);
  return std::nullopt;
}

Dialect find_dialect(std::span<const Line> lines, const ReadOptions& flags) {
  const char separator = flags.separator ? *flags.separator : find_separator(lines, flags.decimal);
  if (flags.decimal) return {separator, *flags.decimal, true};
  std::int64_t points = 0, commas = 0;
  std::string doubt;
  for (Cells cells; const Line& line : lines) {
    split_cells(line.text, separator, cells);
    for (const std::string_view cell : cells) {
      const auto as_point = parse_number(cell, point), as_comma = parse_number(cell, comma);
      points += as_point && !as_comma;
      commas += as_comma && !as_point;
      if (!as_point || !as_comma || !doubt.empty() || cell.find(',') == none) continue;
      doubt = fmt::format("{}: {} is {} or {}", line.number, in_quotes(cell), *as_comma, *as_point);
    }
  }
  // A title may hold a stray number of the other kind, so one alone settles no doubt.
  const bool is_sure = std::max(points, commas) >= 2;
  if (!doubt.empty() && !is_sure)
    refuse("line {}. Give --decimal , or --decimal . to say which.", doubt);
  return {separator, commas > points ? ',' : '.', is_sure};
}

}  // namespace tilefft::cli
