#include "cli/spectrum/read/text_table.hpp"

#include <map>

namespace tilefft::cli {
namespace {

constexpr std::size_t most_columns = 4 * most_channels;

/// What goes with a key in an instrument's header. An interval is the time between samples.
enum class Says { interval, interval_below, rate, time_unit, length };
const std::map<std::string, Says> instrument_keys = {
    {"increment", Says::interval_below},    // Rigol DS
    {"tinc", Says::interval},               // Rigol MSO and DHO
    {"record length", Says::length},        // Tektronix, Siglent
    {"sample rate", Says::rate},            // Siglent
    {"sample interval", Says::interval},    // Tektronix
    {"horizontal units", Says::time_unit},  // Tektronix, GW Instek
    {"sampling period", Says::interval},    // GW Instek
    {"xinc", Says::interval},               // Keysight Infiniium
    {"delta_x", Says::interval},            // LabVIEW
    {"x_dimension", Says::time_unit}};      // LabVIEW

std::string name_in(std::string_view cell) {
  std::string name(cell.substr(0, 200));
  for (std::size_t at = 0; (at = name.find("\"\"", at)) != none; ++at) name.erase(at, 1);
  return printable(name);
}

bool is_unit(std::string_view cell) {
  return cell.size() <= 3 || cell.starts_with('(') || cell.starts_with('[') ||
         is_one_of(lower_case(cell), {"sequence", "second", "seconds", "volt", "volts", "ampere"});
}

std::optional<double> seconds_per(std::string_view unit) {
  return seconds_per_unit('(' + name_in(unit) + ')');
}

/// Of a bare `time`: the unit in which it is a date in this century, or seconds if it is small.
double seconds_per_count(Time time) {
  for (const double seconds : {1e-3, 1e-6, 1e-9})
    if (time * seconds > 9.4e8 && time * seconds < 4.2e9) return seconds;
  return time < 1e10 ? 1 : NAN;
}

class TableFinder : public Table {
 public:
  TableFinder(std::span<const Line> lines, const ReadOptions& options, Signal& signal)
      : lines_(lines), options_(options), signal_(signal), last_(lines.size() - 1) {
    dialect = find_dialect(lines, options);
    for (const Line& line : lines) {
      split_cells(line.text, dialect.separator, rows_.emplace_back());
      if (rows_.back().size() > most_columns)
        refuse("line {} has over {} columns. Give a sample a line.", line.number, most_columns);
      while (columns_.size() < rows_.back().size()) columns_.push_back({columns_.size()});
    }
    for (Column& column : columns_)
      column.has_stamps =
          is_stamp(cell(last_, column.index)) || is_stamp(cell(last_ - last_ / 4, column.index));
    for (std::size_t row = 0; row < std::min<std::size_t>(last_, 100) && !number(row, 0); ++row)
      for (std::size_t at = 0; at < rows_[row].size(); ++at) read_setting(row, at);
    find_numeric_columns(rows_.size() / 2);
    find_first_row();
    find_numeric_columns(first_row);
    find_names();
    choose_columns();
  }

 private:
  std::string_view cell(std::size_t row, std::size_t at) const {
    return at < rows_[row].size() ? rows_[row][at] : "";
  }

  /// A date counts as one, in a column of dates.
  std::optional<Time> number(std::size_t row, std::size_t at) const {
    const std::string_view text = cell(row, at);
    if (text.empty() || !columns_[at].has_stamps) return parse_number<Time>(text, dialect);
    const Time time = std::fmin(parse_stamp(text, false), parse_stamp(text, true));
    return std::isnan(time) ? std::nullopt : std::optional(time);
  }

  /// `least` and `most` leave out a tenth of the steps, and a tenth of the rises.
  struct Trend {
    std::ptrdiff_t rises, falls;
    double least = NAN, most = HUGE_VAL;
  };
  Trend trend_of(std::size_t at) const {
    std::vector<double> steps;
    for (std::size_t row = first_row; row < last_; ++row) {
      const double step = number(row + 1, at).value_or(NAN) - number(row, at).value_or(NAN);
      if (std::isfinite(step)) steps.push_back(step);
    }
    std::ranges::sort(steps);
    const auto [level, rising] = std::equal_range(steps.begin(), steps.end(), 0.0);
    const std::ptrdiff_t rises = steps.end() - rising, falls = level - steps.begin();
    if (rises == 0) return {rises, falls};
    return {rises, falls, steps[steps.size() / 10], rising[(rises - 1) * 9 / 10]};
  }

  void read_setting(std::size_t row, std::size_t at) {
    const std::string_view text = cell(row, at), key = text.substr(0, text.find_first_of(":=,"));
    const auto found = instrument_keys.find(lower_case(trimmed(key)));
    if (found == instrument_keys.end()) return;
    const Says says = found->second;
    const bool is_beside_data = !number(last_, at);
    // Tektronix's TDS series has three columns of settings, then the time and the samples.
    if (is_beside_data && cell(last_, at + 2).empty() && number(last_, at + 3)) {
      for (std::size_t i = at; i < at + 3; ++i) columns_[i].is_setting = true;
      columns_[at + 3].is_time = number(last_, at + 4).has_value();
    }
    const bool is_inside = key.size() + 1 < text.size();
    const std::string_view value = is_inside ? text.substr(key.size() + 1) : cell(row, at + 1);
    const std::string_view next = cell(row, at + (is_inside ? 1 : 2));
    if (says == Says::interval_below && is_beside_data) take_rate(says, cell(row + 1, at), "", row);
    if (says == Says::interval || says == Says::rate) take_rate(says, value, next, row);
    if (says == Says::time_unit) header_unit_ = seconds_per(value);
  }

  /// `next` is the unit, or the next channel's value, which gives no rate unless it is the same.
  void take_rate(Says says, std::string_view text, std::string_view next, std::size_t row) {
    const std::size_t end = text.find_last_of("0123456789") + 1;
    const auto value = parse_number(trimmed(text.substr(0, end)), dialect);
    if (!value || below_settings_ > 0) return;
    below_settings_ = row + 1;
    const std::string unit =
        lower_case(trimmed(text.substr(end))) + lower_case(next == text ? "" : next);
    double rate = 1 / (*value * seconds_per(unit).value_or(1));
    if (says == Says::rate) rate = is_one_of(unit, {"", "hz", "sa/s"}) ? *value : NAN;
    if (std::isnormal(rate) && rate > 0) signal_.rate = rate;
  }

  void find_numeric_columns(std::size_t from) {
    numeric_.clear();
    for (const Column& column : columns_) {
      std::size_t row = from;
      while (row <= last_ && !number(row, column.index)) ++row;
      if (row <= last_ && !column.is_setting) numeric_.push_back(column.index);
    }
    if (numeric_.empty())
      refuse("it holds no column of numbers: line {} is {}. For raw samples, give --dtype.",
             lines_[from].number, in_quotes(lines_[from].text));
    width = numeric_.back() + 1;
  }

  bool in_any_column(const auto& test) const { return std::ranges::any_of(numeric_, test); }

  /// A bare 0 at the top of a column of fractions, which is how pandas names a column by default.
  bool is_lone_zero() const {
    return last_ > 0 && cell(0, 0) == "0" && cell(1, 0).find('.') != none;
  }

  /// "time,1,2", or pandas's ",0,1" and "0,1".
  bool is_numbered_header(std::size_t row) const {
    const std::size_t first = cell(row, 1) == "1" ? 1 : 0;
    for (std::size_t at = 1; at < std::max<std::size_t>(rows_[row].size(), 2); ++at)
      if (cell(row, at) != fmt::to_string(first + at - 1)) return false;
    if (!number(row, 0)) return row == 0 || !is_header(rows_[row - 1]);
    return row == 0 && first == 1 && is_lone_zero() && 8 * trend_of(0).falls >= trend_of(0).rises;
  }

  bool is_header(const Cells& cells) const {
    if (dialect.separator == ' ' && cells.size() != rows_.back().size()) return false;
    // pandas leaves the first name empty.
    const auto is_nameless = [&](auto at) { return cells[at].empty() && (at > 0 || width == 1); };
    return cells.size() >= width && !in_any_column(is_nameless);
  }

  bool is_data(std::size_t row) const {
    // A label with no values is a title above a header, and a missing sample below one.
    const bool is_labelled =
        row > 0 && numeric_[0] > 0 && !cell(last_, 0).empty() && is_header(rows_[row - 1]);
    return rows_[row].size() >= width && !is_numbered_header(row) &&
           (is_labelled || in_any_column([&](auto at) { return !cell(row, at).empty(); })) &&
           !in_any_column([&](auto at) { return !number(row, at) && !is_missing(cell(row, at)); });
  }

  /// Such a row right above the data may be a damaged sample, and is never passed over in silence.
  bool has_numbers(std::size_t row) const {
    const std::string_view text = cell(row, numeric_[0]);
    const bool is_mistyped = text.find_first_of("0123456789") <= 1 && text.find(' ') == none &&
                             text.find_first_of("-+.0123456789") == 0 && numeric_.size() == 1;
    return is_mistyped || text.starts_with("#DIV") ||
           in_any_column([&](auto at) { return number(row, at).has_value(); });
  }

  void find_first_row() {
    const std::size_t top = columns_[0].is_setting ? 0 : std::min(below_settings_, last_ / 2);
    std::size_t row = top;
    while (row <= last_ && !is_data(row)) ++row;
    // If no row is whole, this keeps a number in the table, and reading it names the fault.
    while (row > last_ || (!is_data(row) && !has_numbers(row))) --row;
    while (row > top && has_numbers(row - 1) && !is_numbered_header(row - 1)) --row;
    first_row = row;
    if (row == 0 && rows_[0].size() == 1 && is_lone_zero())
      signal_.warn("its first 0 is a sample, unless you give --skip-lines {}.", lines_[0].number);
    for (row = top; row < first_row; ++row) {
      const std::string_view text = cell(row, numeric_[0]), word = text.substr(text.rfind(' ') + 1);
      const bool is_fraction = word.find(dialect.decimal) != none && parse_number(word, dialect);
      if (!is_fraction && word.find("０") == none && word.find("．") == none) continue;
      return signal_.warn("line {}, {}, is taken as a title. If it is data, correct it.",
                          lines_[row].number, in_quotes(lines_[row].text));
    }
  }

  bool has_units_below(std::size_t row) const {
    const std::string above = lower_case(cell(row, numeric_[0]));
    const std::string below = lower_case(cell(row + 1, numeric_[0]));
    if (below == "t" || below.find("time") != none) return false;
    if (seconds_per(below) > 0 && is_time_name(above)) return true;
    if (is_time_name(below) && !is_one_of(above, {"", "x", "source"})) return false;
    return !has_numbers(row) &&
           !in_any_column([&](auto at) { return !is_unit(cell(row + 1, at)); });
  }

  void find_names() {
    Cells names, units;
    if (first_row > 1 && is_header(rows_[first_row - 2]) && has_units_below(first_row - 2)) {
      names = rows_[first_row - 2];
      units = rows_[first_row - 1];
    } else if (first_row > 0 && is_header(rows_[first_row - 1])) {
      names = rows_[first_row - 1];
    } else {
      split_cells(lines_[first_row].comment, dialect.separator, names);
      // Any comment would fit a single column.
      if (!is_header(names) || (names.size() == 1 && names[0].find(' ') != none)) names.clear();
    }
    for (Column& column : columns_) {
      if (column.index < names.size()) column.name = name_in(names[column.index]);
      if (column.index < units.size()) column.unit = name_in(units[column.index]);
    }
  }

  Column& column_called(const std::string& word, const char* flag) {
    if (std::int64_t at = 0; parse_integer(word, at) && at > 0 && at <= std::ssize(columns_))
      return columns_[at - 1];
    std::string names;
    for (Column& column : columns_) {
      if (lower_case(column.name) == lower_case(printable(trimmed(word)))) return column;
      if (!column.name.empty() && column.index < 12) names += ", " + in_quotes(column.name);
    }
    refuse("{} {} is no column. Give 1 to {}{}.", flag, in_quotes(word), columns_.size(), names);
  }

  bool holds_times(Column& column, const Trend& trend, bool is_first) const {
    const std::string name = lower_case(column.name);
    const std::optional<double> unit_below = seconds_per(column.unit);
    const std::optional<double> unit = unit_below ? unit_below : seconds_per_unit(name);
    const Time value = number((first_row + last_) / 2, column.index).value_or(0);
    // A spreadsheet saves a date as days since 1900.
    const bool may_be_days =
        is_one_of(name, {"timestamp", "datetime"}) && value > 4e4 && value < 5e4;
    const double bare = header_unit_.value_or(may_be_days ? NAN : seconds_per_count(value));
    column.seconds_per_unit = column.has_stamps ? 1 : unit.value_or(bare);
    column.usual_step = trend.most;
    if (column.is_time || column.has_stamps) return true;
    if (trend.rises <= 8 * trend.falls)  // Times may stand still, or have the newest first.
      return is_time_name(name) && !has_time() && trend.falls >= 8 * trend.rises;
    // "T" beside a time is a temperature, and "h" may be a height, where "(h)" is hours.
    const bool is_t = name.substr(0, name.find_first_of(" _/([")) == "t" && unit.value_or(1) > 0;
    const bool is_in_seconds = unit > 0 && (unit_below || name.find_first_of("([") != none);
    return is_time_name(name) || is_in_seconds || (is_first && value * bare > 9.4e8) ||
           (is_t && (!has_time() || clock->name == column.name));
  }

  bool has_time() const { return clock && clock->is_time; }

  /// Whether it holds times or row numbers. The times that rise most often become the clock.
  bool is_axis(Column& column, bool is_first) {
    const Trend trend = trend_of(column.index);
    const auto [rises, falls, least, most] = trend;
    const std::string name = lower_case(column.name);
    column.is_time = holds_times(column, trend, is_first);
    const bool counts = least == 1 && most == 1;
    const bool has_index_name = is_one_of(name, {"#", "id", "idx", "index", "no", "row", "sample"});
    const bool is_index =
        has_index_name ? rises > 8 * falls : counts && is_one_of(name, {"", "i", "n"});
    const bool is_even = rises >= 8 && (is_first && !has_time() ? most <= 2.5 * least : counts);
    if (!column.is_time && (numeric_.size() == 1 || !(is_index || is_even))) return false;
    if (!column.is_time && !is_index && !(is_first && signal_.rate))
      signal_.warn(
          "{} rises evenly, so it is left out. Give --time {} if it is time, or --columns.",
          column.label(), column.index + 1);

    const bool is_twin =
        has_time() && !options_.time && !name.empty() && clock->name == column.name;
    if (is_twin && std::abs(most / clock->usual_step - 1) > 0.01)
      refuse("{} is at a second rate. Give --time and --columns.", column.label());
    const std::ptrdiff_t merit = !column.is_time ? 0 : column.seconds_per_unit > 0 ? 1 + rises : 1;
    if (merit > clock_merit_) std::tie(clock, clock_merit_) = std::pair(column, merit);
    return true;
  }

  void choose_columns() {
    for (const auto& word : options_.columns) channels.push_back(column_called(word, "--columns"));
    if (options_.time) column_called(*options_.time, "--time").is_time = true;
    const bool are_given = !channels.empty();
    std::string words;
    for (bool is_first = numeric_.size() > 1; Column & column : columns_) {
      const std::size_t at = column.index;
      if (are_given && !column.is_time && std::ranges::count(channels, at, &Column::index) > 0)
        continue;
      if (std::ranges::binary_search(numeric_, at)) {
        if (is_axis(column, is_first)) continue;
        if (!are_given) channels.push_back(column);
        is_first = false;
      } else if (!are_given && below_settings_ == 0 && !column.is_setting && words.size() < 200) {
        if (!column.name.empty() || !cell(first_row, at).empty()) words += ", " + column.label();
      }
    }
    if (options_.time) clock = column_called(*options_.time, "--time");
    if (!words.empty()) signal_.warn("left out for holding no numbers: {}.", words.substr(2));
    if (channels.empty()) refuse("it has only times and row numbers. Give a channel in --columns.");
    signal_.set_channels(std::ssize(channels));
    for (std::size_t i = 0; i < channels.size(); ++i)
      signal_.channels[i] = channels[i].name.empty() ? channels[i].label() : channels[i].name;
  }

  std::span<const Line> lines_;
  const ReadOptions& options_;
  Signal& signal_;
  std::vector<Cells> rows_;
  /// The last row, and the one below an instrument's interval or 0.
  std::size_t last_, below_settings_ = 0;
  std::vector<Column> columns_;
  /// The columns that hold a number somewhere, ascending.
  std::vector<std::size_t> numeric_;
  std::optional<double> header_unit_;
  std::ptrdiff_t clock_merit_ = -1;
};

}  // namespace

Table find_table(std::span<const Line> lines, const ReadOptions& options, Signal& signal) {
  return TableFinder(lines, options, signal);
}

}  // namespace tilefft::cli
