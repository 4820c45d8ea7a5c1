#include "cli/spectrum/read/time_column.hpp"

#include <vector>

#include "cli/words.hpp"

namespace tilefft::cli {
namespace {

std::vector<std::string> words_in(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of(" _-/,.()[]"), text.size());
    if (length > 0) words.push_back(lower_case(text.substr(0, length)));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return words;
}

}  // namespace

bool is_time_name(std::string_view name) {
  const std::vector<std::string> words = words_in(name);
  if (words.empty()) return false;
  if (words[0] == "t") return words.size() == 1 || seconds_per_unit(name);
  return std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return is_one_of(word, {"time", "times", "timestamp", "elapsed", "second", "seconds", "sec",
                            "millis", "zeit", "temps", "tiempo", "tempo"});
  });
}

std::optional<double> seconds_per_unit(std::string_view words) {
  for (const std::string& word : words_in(words)) {
    if (is_one_of(word, {"s", "sec", "secs", "second", "seconds"})) return 1;
    if (is_one_of(word, {"ms", "msec", "millis", "milliseconds"})) return 1e-3;
    if (is_one_of(word, {"us", "µs", "μs", "\\xb5s", "usec", "micros", "microseconds"}))
      return 1e-6;
    if (is_one_of(word, {"ns", "nanoseconds"})) return 1e-9;
    if (is_one_of(word, {"min", "minutes"})) return 60;
    if (is_one_of(word, {"h", "hours"})) return 3600;
    if (is_one_of(word, {"d", "days"})) return 86400;
  }
  return std::nullopt;
}

void Steps::add(double value, std::int64_t line) {
  ++rows_;
  if (!std::isfinite(value)) return;
  if (std::isnan(first_)) {
    first_ = value;
    first_row_ = rows_;
  } else {
    const Step step{(value - last_) / static_cast<double>(rows_ - last_row_), line};
    rises_ += step.size > 0;
    falls_ += step.size < 0;
    if (step.size < least_.size) least_ = step;
    if (step.size > most_.size) most_ = step;
  }
  last_ = value;
  last_row_ = rows_;
}

bool Steps::rise_evenly() const {
  return mean() > 0 && std::abs(oddest().size - mean()) < mean() / 2;
}

double Steps::rate(double seconds_per_unit) const {
  const double measured = 1 / (mean() * seconds_per_unit);
  const double doubt = rise_evenly() ? (most_.size - least_.size) / (last_ - first_) : 0;
  for (int digits = 1; digits <= 12; ++digits) {
    const double rounded = std::strtod(fmt::format("{:.{}g}", measured, digits).c_str(), nullptr);
    if (std::abs(rounded - measured) <= measured * (doubt + 1e-11)) return rounded;
  }
  return measured;
}

}  // namespace tilefft::cli
