#include "support/output_file.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "support/printable.hpp"
#include "tilefft/error.hpp"

namespace tilefft {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded, const fs::path& path) {
  if (succeeded) return;
  const char* const cause = std::strerror(errno);
  throw Error(fmt::format("{}: cannot write it: {}. Choose another output path.",
                          printable(path.string()), cause));
}

/// The names of the partial files, where a signal's handler may read them.
std::array<std::atomic<const char*>, 8> partial_names;

void replace_partial_name(const char* before, const char* after) {
  for (auto& slot : partial_names) {
    if (const char* expected = before; slot.compare_exchange_strong(expected, after)) return;
  }
}

void remove_partial_files_and_end(int number) {
  for (const auto& slot : partial_names) {
    if (const char* const name = slot) unlink(name);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void remove_partial_files_on_signals() {
  for (const int number : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    if (std::signal(number, remove_partial_files_and_end) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  static std::atomic<int> opened = 0;
  std::error_code ignored;
  const fs::file_status before = fs::status(path_, ignored);
  if (is_standard_output(path_)) {
    file_ = fdopen(dup(STDOUT_FILENO), "wb");
  } else if (fs::exists(before) && !fs::is_regular_file(before)) {
    file_ = std::fopen(path_.c_str(), "wb");
  } else {
    check(access(path_.c_str(), W_OK) == 0 || (errno == ENOENT && !path_.empty()), path_);
    target_ = fs::exists(before) ? fs::canonical(path_) : path_;
    partial_ = target_.parent_path() / fmt::format(".tilefft-{}-{}.partial", getpid(), ++opened);
    open_partial();
    if (fs::exists(before)) fs::permissions(partial_, before.permissions(), ignored);
  }
  check(file_ != nullptr, path_);
}

OutputFile::OutputFile(fs::path path, fs::path partial)
    : path_(std::move(path)), target_(path_), partial_(std::move(partial)) {
  open_partial();
}

void OutputFile::open_partial() {
  file_ = std::fopen(partial_.c_str(), "wbx");
  check(file_ != nullptr, path_);
  replace_partial_name(nullptr, partial_.c_str());
}

OutputFile::~OutputFile() {
  if (file_) std::fclose(file_);
  if (!partial_.empty()) std::remove(partial_.c_str());
  replace_partial_name(partial_.c_str(), nullptr);
}

void OutputFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_) == 1, path_);
}

void OutputFile::close() {
  if (file_) check(std::fclose(std::exchange(file_, nullptr)) == 0, path_);
}

void OutputFile::commit() {
  close();
  if (!partial_.empty()) check(std::rename(partial_.c_str(), target_.c_str()) == 0, path_);
  replace_partial_name(partial_.c_str(), nullptr);
  partial_.clear();
}

bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

void check_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_fifo(path, ignored)) return;  // Opening and closing it would end its reader.
  const OutputFile trial(path);
}

void write_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  OutputFile file(path);
  for (const std::string_view part : parts) file.write(part);
  file.commit();
}

}  // namespace tilefft
