// Reads a file or a pipe. A pipe cannot go back, so its first bytes are kept: a format can then be
// recognised, and its header parsed, in the same way for both.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "cli/words.hpp"
#include "tilefft/error.hpp"

namespace tilefft::cli {

class InputFile {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// The first `count` bytes, or all if there are fewer. Call it before reading past them. The
  /// result lasts until the next call.
  std::string_view head(std::size_t count);

  /// Returns less than `count` only at the end, or at a position that cannot be reached.
  std::size_t read(char* bytes, std::size_t count);

  std::int64_t position() const { return position_; }
  void seek(std::int64_t position) { position_ = position; }
  /// A pipe reaches only its head and its next byte.
  bool reaches(std::int64_t position) const;
  /// Of a pipe, known once it has ended.
  std::optional<std::int64_t> size() const { return size_; }
  bool is_same_file_as(const std::filesystem::path& path) const;

  /// Another thread may call these two. After `cancel`, even a pipe that is waiting ends.
  std::int64_t bytes_read() const { return bytes_read_; }
  void cancel() { cancelled_ = true; }

 private:
  std::size_t fetch(char* bytes, std::size_t count, std::int64_t from);

  int descriptor_;
  /// Where a regular file stood when it was handed over.
  std::optional<std::int64_t> origin_;
  std::optional<std::int64_t> size_;
  std::string head_;
  std::int64_t position_ = 0;
  std::atomic<std::int64_t> bytes_read_ = 0;
  std::atomic<bool> cancelled_ = false;
};

inline std::string display_name(const std::filesystem::path& input) {
  return input == "-" ? "standard input" : printable(input.string());
}

/// Returns `read()`. Readers say "it" in their errors, and this puts the file's name in front.
template <class Read>
auto naming_errors(const std::filesystem::path& input, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(display_name(input) + ": " + error.what());
  }
}

}  // namespace tilefft::cli
