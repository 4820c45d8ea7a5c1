#include "cli/spectrum/read/text_dialect.hpp"

namespace tilefft::cli {
namespace {

constexpr Dialect point{.decimal = '.', .grouping = true};
constexpr Dialect comma{.decimal = ',', .grouping = true};
/// Leaves a line whole in practice, so that a name with spaces stays one name.
constexpr char one_column = ';';

/// How many digits lie in cells that are numbers, or 0 if most lines stay whole.
std::int64_t digits_explained(std::span<const Line> lines, char separator) {
  std::int64_t digits = 0;
  std::size_t split_lines = 0;
  Cells cells;
  for (const Line& line : lines) {
    split_cells(line.text, separator, cells);
    split_lines += cells.size() > 1;
    for (const std::string_view cell : cells) {
      if (!parse_number(cell, point) && !parse_number(cell, comma)) continue;
      digits +=
          std::count_if(cell.begin(), cell.end(), [](char c) { return c >= '0' && c <= '9'; });
    }
  }
  return 2 * split_lines > lines.size() ? digits : 0;
}

/// For lines such as "12,5", which are two whole numbers or one with a decimal comma.
bool is_one_column_with_commas(std::span<const Line> lines) {
  const auto is_decimal = [](const Line& line) {
    return parse_number(trimmed(line.text), {.decimal = ','}).has_value();
  };
  const auto first = std::find_if(lines.begin(), lines.end(), is_decimal);
  const std::span<const Line> later = later_half(lines);
  if (!std::all_of(later.begin(), later.end(), is_decimal)) return false;
  // No whole number is written "05" or "-0".
  if (std::any_of(first, lines.end(), [](const Line& line) {
        const std::string_view text = trimmed(line.text);
        const std::size_t at = text.find(',');
        return at == text.npos || text.starts_with("-0,") ||
               (text.size() > at + 2 && text[at + 1] == '0');
      })) {
    return true;
  }
  if (first != lines.begin()) return first[-1].text.find(',') == std::string::npos;
  throw Error(fmt::format(
      "line {}: {} is two columns, or one number with a decimal comma. Give --separator , or "
      "--decimal , to say which.",
      first->number, in_quotes(first->text)));
}

char find_separator(std::span<const Line> lines, std::optional<char> decimal) {
  char best = one_column;
  std::int64_t most = 0;
  // A space may also stand inside a cell, so a later choice must be clearly better.
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    const std::int64_t digits = digits_explained(later_half(lines), separator);
    if (10 * digits <= 11 * most) continue;
    best = separator;
    most = digits;
  }
  if (best != ',' || decimal == '.') return best;
  if (decimal == ',')
    return later_half(lines)[0].text.find('"') == std::string::npos ? one_column : best;
  return is_one_column_with_commas(lines) ? one_column : best;
}

}  // namespace

Dialect find_dialect(std::span<const Line> lines, const ReadOptions& options) {
  const char separator =
      options.separator ? *options.separator : find_separator(lines, options.decimal);
  if (options.decimal) return {separator, *options.decimal, true};

  std::int64_t points = 0;
  std::int64_t commas = 0;
  std::string doubt;
  Cells cells;
  for (const Line& line : lines) {
    split_cells(line.text, separator, cells);
    for (const std::string_view cell : cells) {
      const auto with_point = parse_number(cell, point);
      const auto with_comma = parse_number(cell, comma);
      points += with_point && !with_comma;
      commas += with_comma && !with_point;
      if (with_point && with_comma && doubt.empty() && cell.find(',') != cell.npos) {
        doubt =
            fmt::format("line {}: {} is {} or {}. Give --decimal , or --decimal . to say which.",
                        line.number, in_quotes(cell), *with_comma, *with_point);
      }
    }
  }
  // A title may hold a stray number of the other kind, so one alone settles no doubt.
  if (!doubt.empty() && std::max(points, commas) < 2) throw Error(doubt);
  return {separator, commas > points ? ',' : '.', std::max(points, commas) >= 2};
}

}  // namespace tilefft::cli
