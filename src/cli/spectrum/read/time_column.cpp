#include "cli/spectrum/read/time_column.hpp"

#include <cstring>
#include <ctime>
#include <regex>

namespace tilefft::cli {
namespace {

constexpr double day = 86400;

/// Finds a unit as a word of its own, or joined to "time" as in "TimeUS".
std::regex unit(const std::string& spellings) {
  return std::regex("(^| |(time|stamp)(?!s\\b))(" + spellings + ")( |$)");
}

/// Seconds since 1970, or NaN.
double parse_date(std::string date, bool month_first) {
  for (char& letter : date) letter = letter == '/' || letter == '.' ? '-' : letter;
  for (auto format : {"%Y-%m-%d", month_first ? "%m-%d-%Y" : "%d-%m-%Y", "%d-%b-%Y", "%d %b %Y",
                      "%Y%m%dT", month_first ? "%m-%d-%y" : "%d-%m-%y", "%d-%b-%y", "%b %d, %Y",
                      "%b %d %Y", "%a, %d %b %Y"}) {
    std::tm parts{};
    const char* rest = strptime(date.c_str(), format, &parts);
    const bool is_whole = rest && std::string_view(rest).find_first_not_of(" ,-_Tt") == date.npos;
    if (is_whole && parts.tm_year + 1900 > 1000) return static_cast<double>(timegm(&parts));
  }
  return NAN;
}

}  // namespace

Time parse_stamp(std::string_view cell, bool month_first) {
  const std::size_t colon = cell.find(':');
  if (colon == cell.npos) return parse_date(std::string(cell), month_first);
  const std::size_t start = cell.substr(0, colon).find_last_not_of("0123456789") + 1;
  std::string clock = lower_case(cell.substr(start));
  std::ranges::replace(clock, ',', '.');
  double hour = 0, minute = 0, second = 0;
  std::size_t end = 0;
  const int got = sscanf(clock.c_str(), "%lf:%lf%zn:%lf%zn", &hour, &minute, &end, &second, &end);
  if (got < 2) return NAN;
  // Alone, "12:30.5" is minutes and seconds, while "12:30" may also be hours and minutes.
  if (got == 2 && end == cell.size()) return clock.find('.') < end ? 60 * hour + minute : NAN;
  const std::string_view half = trimmed(&clock[end]).substr(0, 2);
  if (half == "am" || half == "pm") hour = std::fmod(hour, 12) + (half == "pm" ? 12 : 0);
  const std::size_t offset = clock.find_first_not_of(" abcdefghijklmnopqrstuvwxyz", end);
  std::tm zone{};
  if (offset != clock.npos && !strptime(&clock[offset], "%z", &zone)) return NAN;
  const Time date = start == 0 ? 0 : parse_date(std::string(cell.substr(0, start)), month_first);
  return date + (3600 * hour + 60 * minute - zone.tm_gmtoff) + second;
}

bool is_stamp(std::string_view cell) {
  return std::isfinite(parse_stamp(cell, false)) || std::isfinite(parse_stamp(cell, true));
}

bool is_time_name(std::string_view name) {
  static const std::regex word(
      "(^|[^a-z])((up|date)?time(stamp)?([pnum]?s|[mu]?sec)?|elapsed|seconds?|sec|millis|micros|"
      "zeit|temps|ti?empo)($|[^a-z])|^x_value$|^x-axis$");  // The last are LabVIEW's and
                                                            // Keysight's.
  return std::regex_search(lower_case(name.substr(0, 200)), word);
}

std::optional<double> seconds_per_unit(std::string_view name) {
  static const std::pair<double, std::regex> units[] = {
      {1e-15, unit("(f|femto ?)(s|secs?|seconds?)")},
      {1e-12, unit("(p|pico ?)(s|secs?|seconds?)")},
      {1e-9, unit("(n|nano ?)(s|secs?|seconds?)")},
      {1e-6, unit("(u|µ|μ|\\\\xb5|micro ?)(s|secs?|seconds?)")},
      {1e-3, unit("(m|milli ?)(s|secs?|seconds?)")},
      {1, unit("s|secs?|seconde?s?|sek(unden)?|segundos")},
      {60, unit("min(ute)?s?")},
      {3600, unit("h|hrs?|hours?")},
      {day, unit("d|days|^day")}};
  // A unit stands in brackets or after the name. What is left there without these words is one.
  static const std::regex no_unit(
      R"(^.*(time ?stamps?|times?|elapsed|zeit|temps|ti?empo)|^\S+|\d+$| |)"
      R"(\b(in|of day|since|start|utc|local|unix|epoch|rel\w*|abs\w*|value|axis|(ch|plot )\d)\b)");
  const std::size_t bracket = name.substr(0, 200).find_last_of("([");
  std::string words = lower_case(name.substr(bracket == name.npos ? 0 : bracket, 200));
  const char* const marks = bracket == name.npos ? "_-,.:/" : "_-,.:()[]";  // (m/s) is no time.
  for (char& letter : words) letter = std::strchr(marks, letter) ? ' ' : letter;
  const std::string rest = std::regex_replace(words, no_unit, "");
  for (const auto& [seconds, spelling] : units) {
    if (std::regex_search(bracket == name.npos ? words : rest, spelling)) return seconds;
  }
  if (!rest.empty()) return NAN;
  return bracket == name.npos ? std::nullopt : seconds_per_unit(name.substr(0, bracket));
}

void Steps::add(Time time, std::int64_t line) {
  ++rows_since_last_;
  untimed_ += !std::isfinite(time);
  if (!std::isfinite(time)) return;
  const std::int64_t rows = std::exchange(rows_since_last_, 0);
  Time passed = time - std::exchange(last_, time);
  if (std::isnan(passed)) return;
  if (are_stamps_ && std::abs(time) < day && passed < -day / 2) passed += day;  // Midnight.
  const Mark mark{static_cast<double>(passed / rows), line, sum_.rows, sum_.time};
  if (mark.step < least_.step && least_.step >= 0) least_ = mark;
  if (mark.step > most_.step) most_ = mark;
  // Jitter and rounding lengthen a step about as much as they shorten another.
  const bool is_gap = mark.step > 1.5 * usual_ + std::max(0.0, usual_ - least_.step);
  if (gaps_in_a_row_ == 0) first_gap_ = mark;
  if (gaps_in_a_row_ < 3) gaps_in_a_row_ = is_gap ? gaps_in_a_row_ + 1 : 0;
  if (is_gap) return;
  sum_ = {std::max(sum_.step, mark.step), line, sum_.rows + rows, sum_.time + passed};
  spread_ = sum_.step - least_.step;
  const bool is_change = std::abs(mark.step - marks_.back().step) > 1e-4 * usual_;
  if (is_change && ++changes_ % stride_ == 0) marks_.push_back(mark);
  if (marks_.size() < 4096) return;
  std::erase_if(marks_, [at = 0](const Mark&) mutable { return ++at % 2 == 0; });
  stride_ *= 2;
}

std::string Steps::fault() const {
  if (least_.step < 0) return fmt::format("goes back at line {}", least_.line);
  if (gaps_in_a_row_ == 3) return fmt::format("changes its step at line {}", first_gap_.line);
  // Where the rate changes, the times are furthest from an even clock. Rounding strays from it by
  // the steps' spread, jitter adds up as a random walk, and a crystal drifts by 1e-4.
  const auto stray = [&](const Mark& mark) { return std::abs(mark.time - mark.rows * mean()); };
  const Mark far = std::ranges::max(marks_, {}, stray);
  const Time slack =
      spread_ + std::min(spread_, mean()) * std::sqrt(sum_.rows) / 3 + sum_.time / 1e4;
  if (stray(far) > slack) return fmt::format("changes its step at line {}", far.line);
  return spread_ > 2 * mean() && spread_ > sum_.time / 20 ? oddity() : "";
}

std::string Steps::oddity() const {
  if (!(mean() > 0)) return "does not rise, so it gives no sample rate";
  const Mark& odd = most_.step - mean() >= mean() - least_.step ? most_ : least_;
  if (std::abs(odd.step - mean()) < mean() / 2) return "";
  return fmt::format("steps by {:g} at line {}, and usually by {:g}", odd.step, odd.line, mean());
}

double Steps::rate(double seconds_per_unit) const {
  const double measured = 1 / (mean() * seconds_per_unit);
  for (int digits = 1; digits <= 8; ++digits) {
    const double rounded = std::strtod(fmt::format("{:.{}g}", measured, digits).c_str(), nullptr);
    if (std::abs(rounded / measured - 1) <= spread_ / sum_.time + 1e-11) return rounded;
  }
  return measured;
}

}  // namespace tilefft::cli
