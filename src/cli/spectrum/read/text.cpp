// A table in text, with a channel in each column. Its first lines settle how it is read, and a
// later line that does not fit is an error.
#include <iconv.h>

#include "cli/spectrum/read/text_table.hpp"

namespace tilefft::cli {
namespace {

constexpr std::size_t lines_to_judge_by = 2000;
constexpr std::size_t bytes_to_judge_by = 1 << 20;
constexpr std::size_t longest_line_kib = 256;

bool is_utf16(std::string_view head) {
  return is_one_of(head.substr(0, 2), {"\xff\xfe", "\xfe\xff"});
}

/// Cuts UTF-8, or UTF-16 with a byte-order mark, into lines with any ends, in bounded memory.
class Lines {
 public:
  Lines(InputFile& file, std::int64_t skipped) : file_(file), skipped_(skipped) {
    if (file.head(3) == "\xef\xbb\xbf") file.seek(3);
    if (!is_utf16(file.head(2))) return;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) == -1) refuse("it is UTF-16. Save it as UTF-8.");
    from_utf16_.reset(converter);
  }

  /// Passes over blank lines and comments. False at the end.
  bool next(Line& line) {
    for (line.comment.clear(); cut(line.text);) {
      line.number = number_++;
      if (line.number <= skipped_) continue;
      const auto comment = comment_in(trimmed(line.text));
      if (!comment && !is_blank(line.text)) return true;
      line.comment = comment.value_or("");
    }
    return false;
  }

 private:
  bool cut(std::string& text) {
    for (text.clear(); text.size() <= longest_line_kib << 10;) {
      if (start_ == block_.size() && !refill()) return !text.empty();
      const char before = std::exchange(letter_, block_[start_++]);
      if (letter_ == '\n' && before == '\r') continue;
      if (letter_ == '\n' || letter_ == '\r') return true;
      text += letter_;
    }
    refuse("line {} is longer than {} KiB. Put one sample on each line, or give --dtype if raw.",
           number_, longest_line_kib);
  }

  bool refill() {
    start_ = 0;
    block_.resize(1 << 16);
    block_.resize(file_.read(block_.data(), block_.size()));
    if (!from_utf16_) return !block_.empty();
    undecoded_ += block_;
    block_.resize(2 * undecoded_.size());
    char *from = undecoded_.data(), *to = block_.data();
    std::size_t unread = undecoded_.size(), room = block_.size();
    if (iconv(from_utf16_.get(), &from, &unread, &to, &room) == SIZE_MAX && errno == EILSEQ)
      refuse("it starts as UTF-16 text, but is not. For raw samples, give --dtype.");
    undecoded_.erase(0, undecoded_.size() - unread);
    block_.resize(block_.size() - room);
    return !block_.empty();
  }

  InputFile& file_;
  std::unique_ptr<void, int (*)(iconv_t)> from_utf16_{nullptr, iconv_close};
  std::string undecoded_, block_;
  std::size_t start_ = 0;
  char letter_ = 0;
  std::int64_t skipped_, number_ = 1;
};

class Text : public Source {
 public:
  Text(std::unique_ptr<InputFile> input, const ReadOptions& options)
      : lines_(*input, options.skip_lines.value_or(0)), has_rate_(options.has_rate) {
    file = std::move(input);
    for (std::size_t bytes = 0; bytes < bytes_to_judge_by && lines_.next(line_);) {
      bytes += line_.text.size() + line_.comment.size();
      head_.push_back(line_);
      if (head_.size() == lines_to_judge_by) break;
    }
    if (head_.empty()) refuse("it is empty, but for blank lines and comments. Give samples.");

    table_ = find_table(head_, options, signal);
    signal.format = table_.dialect.decimal == ',' ? "text with decimal commas" : "text";
    const std::int64_t start = head_[table_.first_row].number;
    if (start > 1) signal.format += fmt::format(", from line {}", start);
    if (table_.clock) readings_.assign(table_.clock->has_stamps ? 2 : 1, Steps(*table_.clock));
  }

  std::int64_t read(double* values, std::int64_t frames) override {
    std::int64_t frame = 0;
    for (; frame < frames && next_row(); ++frame, ++rows_) {
      split_cells(line_.text, table_.dialect.separator, cells_);
      for (const Column& column : table_.channels) {
        const auto value = number_in<double>(column);
        if (!value && missing_++ == 0) first_missing_ = line_.number;
        *values++ = value.value_or(NAN);
      }
      for (std::size_t order = 0; order < readings_.size(); ++order)
        readings_[order].add(time_in(*table_.clock, /*month_first=*/order == 1), line_.number);
      for (std::size_t at = table_.width; at < cells_.size(); ++at) {
        if (!parse_number(cells_[at], table_.dialect)) continue;
        unfit(fmt::format("column {} has {}, but no number above", at + 1, in_quotes(cells_[at])));
      }
    }
    return frame;
  }

  void finish() override {
    const std::string missing = counted(missing_, "missing value");
    if (missing_ > 0)
      signal.warn("NaN stands for {}, the first on line {}.", missing, first_missing_);
    if (rows_ < std::ssize(table_.channels))
      signal.warn("it has more columns than rows. If each row is a channel, transpose it.");
    if (table_.clock) take_rate(*table_.clock, std::ranges::min(readings_, {}, &Steps::misfit));
  }

 private:
  bool next_row() {
    if (table_.first_row + rows_ >= head_.size()) return lines_.next(line_);
    line_ = head_[table_.first_row + rows_];
    return true;
  }

  [[noreturn]] void unfit(std::string_view problem, std::string fix = "") const {
    if (table_.channels.size() > 1) fix += ", or choose --columns";
    if (rows_ < 20) fix += fmt::format(", or give --skip-lines {} if it is a title", line_.number);
    refuse("line {}: {}. Correct or remove the line{}.", line_.number, problem, fix);
  }

  std::string_view cell_in(const Column& column) const {
    if (column.index < cells_.size()) return cells_[column.index];
    unfit(fmt::format("it ends after {}, without {}", in_quotes(cells_.back()), column.label()));
  }

  /// Nothing for a missing value.
  template <class Real>
  std::optional<Real> number_in(const Column& column) const {
    const std::string_view cell = cell_in(column);
    const auto value = parse_number<Real>(cell, table_.dialect);
    if (value || is_missing(cell)) return value;
    const Dialect other{.decimal = table_.dialect.decimal == '.' ? ',' : '.'};
    unfit(fmt::format("{} in {} is not a number", in_quotes(cell), column.label()),
          parse_number(cell, other) ? fmt::format(", or give --decimal '{}'", other.decimal) : "");
  }

  Time time_in(const Column& column, bool month_first) const {
    if (!column.has_stamps) return number_in<Time>(column).value_or(NAN);
    const std::string_view cell = cell_in(column);
    const Time time = parse_stamp(cell, month_first);
    if (!std::isnan(time) || is_missing(cell) || is_stamp(cell)) return time;
    unfit(fmt::format("{} in {} is not a date or a time", in_quotes(cell), column.label()));
  }

  void take_rate(const Column& clock, const Steps& steps) {
    const std::string label = clock.label(), fault = steps.fault();
    if (!fault.empty() && !has_rate_ && (clock.is_time || signal.rate))
      refuse("{} {}, so no one sample rate fits. Split the file, or give --rate.", label, fault);
    if (const std::string doubt = fault.empty() ? steps.oddity() : fault; !doubt.empty())
      signal.warn("{} {}. The samples are taken as evenly spaced.", label, doubt);
    if (!clock.is_time || has_rate_ || !(steps.mean() > 0)) return;
    signal.rate = steps.rate(clock.seconds_per_unit);
    if (!std::isnormal(*signal.rate))
      refuse("the unit of {} is not known. Name one, as in \"time (ms)\", or give --rate.", label);
    signal.format += fmt::format(", time in {} in units of {:g} s", label, clock.seconds_per_unit);
  }

  Lines lines_;
  bool has_rate_;
  std::vector<Line> head_;
  Table table_;
  Line line_;
  Cells cells_;
  std::int64_t rows_ = 0, missing_ = 0, first_missing_ = 0;
  /// 01/02/2024 is read both ways, since only the whole file can tell which is right.
  std::vector<Steps> readings_;
};

}  // namespace

bool looks_like_text(std::string_view head) {
  const auto controls = std::ranges::count_if(head, [](unsigned char byte) { return byte < '\t'; });
  return is_utf16(head) || controls * 1000 <= std::ssize(head);
}

std::unique_ptr<Source> open_text(std::unique_ptr<InputFile> file, const ReadOptions& options) {
  return std::make_unique<Text>(std::move(file), options);
}

}  // namespace tilefft::cli
