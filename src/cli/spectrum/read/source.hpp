// A signal as a stream of frames in double precision, whatever file it comes from. A frame holds
// one sample of each channel, and a complex sample is two doubles.
#pragma once

#include <memory>
#include <vector>

#include "cli/input_file.hpp"
#include "cli/sample_type.hpp"

namespace tilefft::cli {

inline constexpr std::int64_t most_channels = 1024;

/// The flags that say how to read a file.
struct ReadOptions {
  std::optional<std::string> dtype;
  std::optional<std::int64_t> channels;
  std::optional<std::int64_t> skip_bytes;
  std::optional<int> axis;
  std::vector<std::string> columns;
  std::optional<std::string> time;
  std::optional<char> separator;
  std::optional<char> decimal;
  std::optional<std::int64_t> skip_lines;
  /// With --rate, the file need not tell its own.
  bool has_rate = false;

  bool operator==(const ReadOptions&) const = default;
};

struct Signal {
  /// For people: ".npy, int16".
  std::string format;
  /// Printable.
  std::vector<std::string> channels;
  bool complex = false;
  /// Of the range of unsigned samples. As parts of complex ones, they stand for their distance from
  /// it.
  double middle = 0;
  /// In Hz. A time column gives its rate only on `finish`.
  std::optional<double> rate;
  /// The radio frequency that 0 Hz stands for.
  std::optional<double> centre;
  std::vector<std::string> warnings;

  std::int64_t doubles_per_frame() const { return std::ssize(channels) * (complex ? 2 : 1); }
  /// Names them "channel 1" and so on, and refuses too many.
  void set_channels(std::int64_t count);

  template <class... Values>
  void warn(fmt::format_string<Values...> format, Values&&... values) {
    warnings.push_back(fmt::format(format, std::forward<Values>(values)...));
  }
};

class Source {
 public:
  virtual ~Source() = default;

  /// Returns how many frames it wrote, which is less than `frames` only at the end.
  virtual std::int64_t read(double* values, std::int64_t frames) = 0;
  /// Completes `signal`, after the last `read`.
  virtual void finish() {}

  Signal signal;
  /// Null for a signal that is made up.
  std::unique_ptr<InputFile> file;
  /// The file that describes the samples, if they are in another.
  std::filesystem::path description;

 protected:
  void warn_of_truncation(std::int64_t promised, std::int64_t present);
};

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values) {
  throw Error(fmt::format(format, std::forward<Values>(values)...));
}

bool looks_like_text(std::string_view head);

/// Recognises the format, and reads its header.
std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options);

std::unique_ptr<Source> open_audio(std::unique_ptr<InputFile> file);
std::unique_ptr<Source> open_npy(std::unique_ptr<InputFile> file, std::optional<int> axis);
std::unique_ptr<Source> open_text(std::unique_ptr<InputFile> file, const ReadOptions& options);
std::unique_ptr<Source> open_sigmf(InputFile& metadata, const std::filesystem::path& metadata_path);
std::unique_ptr<Source> open_demo();

/// Interleaved samples with no header, but for bytes to pass over at either end.
std::unique_ptr<Source> open_raw(std::unique_ptr<InputFile> file, const SampleType& type,
                                 std::int64_t channels, std::int64_t leading_bytes,
                                 std::int64_t trailing_bytes = 0);

/// The file beside `path` that differs in having this extension, in any letter case.
std::filesystem::path sibling(std::filesystem::path path, std::string_view extension);

}  // namespace tilefft::cli
