// A table in text, with a channel in each column. Its first lines settle how it is read, and a
// later line that does not fit is an error.
#include <utility>

#include "cli/spectrum/read/text_lines.hpp"
#include "cli/spectrum/read/text_table.hpp"
#include "cli/spectrum/read/time_column.hpp"

namespace tilefft::cli {
namespace {

constexpr std::size_t lines_to_judge_by = 2000;
constexpr std::size_t bytes_to_judge_by = 1 << 20;

class Text : public Source {
 public:
  Text(std::unique_ptr<InputFile> input, const ReadOptions& options) : lines_(*input) {
    file = std::move(input);
    while (lines_.number() < options.skip_lines.value_or(0) && lines_.next()) continue;
    std::vector<Line> comments;
    std::optional<Line> comment;
    for (std::size_t bytes = 0;
         first_lines_.size() < lines_to_judge_by && bytes < bytes_to_judge_by;) {
      const auto line = lines_.next();
      if (!line) break;
      if (const auto words = comment_in(*line)) {
        comment = Line{lines_.number(), std::string(*words)};
      } else if (!is_blank(*line)) {
        bytes += line->size() + (comment ? comment->text.size() : 0);
        first_lines_.push_back({lines_.number(), std::string(*line)});
        if (comment) comments.push_back(*std::exchange(comment, std::nullopt));
      }
    }
    if (first_lines_.empty())
      throw Error("it is empty, but for blank lines and comments. Give a file that holds samples.");

    table_ = find_table(first_lines_, comments, options);
    next_first_line_ = table_.first_row;
    signal.format = table_.dialect.decimal == ',' ? "text with decimal commas" : "text";
    if (const std::int64_t start = first_lines_[table_.first_row].number; start > 1) {
      signal.format += fmt::format(", from line {}", start);
    }
    signal.warnings = table_.warnings;
    signal.set_channels(std::ssize(table_.channels));
    for (std::size_t i = 0; i < table_.channels.size(); ++i) {
      const Column& column = table_.channels[i];
      signal.channels[i] = column.name.empty() ? column.label() : column.name;
    }
  }

  std::int64_t read(double* values, std::int64_t frames) override {
    std::int64_t frame = 0;
    for (; frame < frames && split_next_row(); ++frame, ++rows_) {
      for (const Column& column : table_.channels) *values++ = sample_in(column);
      if (table_.time) times_.add(number_in(*table_.time).value_or(NAN), line_);
      for (std::size_t extra = table_.width; extra < cells_.size(); ++extra) {
        if (!parse_number(cells_[extra], table_.dialect)) continue;
        throw unfit(fmt::format("it has {} in column {}, where the first lines have no number",
                                in_quotes(cells_[extra]), extra + 1));
      }
    }
    return frame;
  }

  void finish() override {
    if (missing_ > 0) {
      signal.warnings.push_back(fmt::format("NaN stands for {}, the first on line {}.",
                                            counted(missing_, "missing value"),
                                            first_missing_line_));
    }
    if (rows_ < std::ssize(table_.channels)) {
      signal.warnings.emplace_back(
          "it has more columns than rows. Each column is a channel; if each row is one, transpose "
          "it.");
    }
    if (table_.time) take_rate_from(*table_.time);
  }

 private:
  bool split_next_row() {
    std::optional<std::string_view> line;
    if (next_first_line_ < first_lines_.size()) {
      line_ = first_lines_[next_first_line_].number;
      line = first_lines_[next_first_line_++].text;
    } else {
      do line = lines_.next();
      while (line && (is_blank(*line) || comment_in(*line)));
      line_ = lines_.number();
    }
    if (line) split_cells(*line, table_.dialect.separator, cells_);
    return line.has_value();
  }

  Error unfit(std::string_view problem, std::string fix = "") const {
    if (table_.channels.size() > 1) fix += ", or choose --columns";
    if (rows_ < 20)
      fix += fmt::format(", or, if the data starts below, give --skip-lines {}", line_);
    return Error{fmt::format("line {}: {}. Correct or remove the line{}.", line_, problem, fix)};
  }

  /// Nothing for a missing value.
  std::optional<double> number_in(const Column& column) const {
    if (column.index >= cells_.size()) {
      throw unfit(
          fmt::format("it ends after {}, without {}", in_quotes(cells_.back()), column.label()));
    }
    const std::string_view cell = cells_[column.index];
    const auto value = parse_number(cell, table_.dialect);
    if (value || is_missing(cell)) return value;
    const char other = table_.dialect.decimal == '.' ? ',' : '.';
    throw unfit(fmt::format("{} in {} is not a number", in_quotes(cell), column.label()),
                parse_number(cell, {.decimal = other})
                    ? fmt::format(", or give --decimal '{}'", other)
                    : "");
  }

  double sample_in(const Column& column) {
    const auto value = number_in(column);
    if (!value && missing_++ == 0) first_missing_line_ = line_;
    return value.value_or(NAN);
  }

  void take_rate_from(const Column& time) {
    const auto unit = seconds_per_unit(time.unit + ' ' + time.name);
    const double rate = times_.rate(unit.value_or(1));
    if (!std::isnormal(rate) || rate < 0) {
      signal.warnings.push_back(
          fmt::format("{} does not rise, so it gives no sample rate.", time.label()));
      return;
    }
    signal.rate = rate;
    signal.format += fmt::format(", time in {}{}", time.label(), unit ? "" : " as seconds");
    if (times_.rise_evenly()) return;
    signal.warnings.push_back(fmt::format(
        "the time steps by {:.6g} at line {}, and by {:.6g} on average. The samples are taken as "
        "evenly spaced.",
        times_.oddest().size, times_.oddest().line, times_.mean()));
  }

  TextLines lines_;
  std::vector<Line> first_lines_;
  std::size_t next_first_line_ = 0;
  Table table_;
  Cells cells_;
  std::int64_t line_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t missing_ = 0;
  std::int64_t first_missing_line_ = 0;
  Steps times_;
};

}  // namespace

std::unique_ptr<Source> open_text(std::unique_ptr<InputFile> file, const ReadOptions& options) {
  return std::make_unique<Text>(std::move(file), options);
}

}  // namespace tilefft::cli
