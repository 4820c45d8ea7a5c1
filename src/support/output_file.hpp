// Writes files so that a failure leaves what was there before.
#pragma once

#include <cstdio>
#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace tilefft {

/// Writes beside `path`, and renames on `commit`. A device, a pipe or standard output is written
/// directly. To replace several files together, `close` them all before the first `commit`.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  /// Writes `partial`, which must be new, and then replaces `path` itself, even if that is a link
  /// or is read-only.
  OutputFile(std::filesystem::path path, std::filesystem::path partial);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void close();
  void commit();

 private:
  void open_partial();

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path partial_;
  std::FILE* file_ = nullptr;
};

/// For a program's `main`. The signal still ends it, unless it was being ignored.
void remove_partial_files_on_signals();

/// "-" or "/dev/stdout".
bool is_standard_output(const std::filesystem::path& path);

/// Throws what writing would, short of a full disk, and leaves no trace.
void check_writable(const std::filesystem::path& path);

void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

}  // namespace tilefft
