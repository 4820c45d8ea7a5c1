#include "gpu/cuda/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/cuda/embedded_headers.hpp"
#include "support/output_file.hpp"
#include "tilefft/error.hpp"

namespace tilefft::cuda_backend {
namespace {

namespace fs = std::filesystem;

constexpr double default_limit_mebibytes = 512;
/// A partial file this old has lost its writer.
constexpr std::time_t abandoned_seconds = 3600;
/// Every file starts with this, in every version, so that any version can clear away any other's.
constexpr std::string_view signature = "tilefft cache entry\n";

double limit_bytes() {
  double mebibytes = default_limit_mebibytes;
  if (const char* text = std::getenv("TILEFFT_CACHE_LIMIT")) {
    const char* end = text + std::strlen(text);
    if (std::from_chars(text, end, mebibytes).ptr != end || !(mebibytes >= 0))
      mebibytes = default_limit_mebibytes;
  }
  return mebibytes * (1 << 20);
}

/// A short note takes a whole block too.
double bytes_on_disk(std::size_t bytes) { return static_cast<double>((bytes + 4095) & ~4095UL); }

std::string hash_of(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

/// What an entry has before its checksum and its contents.
std::string heading(std::string_view kind, std::string_view key) {
  return fmt::format("{}{} {}\n{} {}\n{}\n", signature, TILEFFT_VERSION, embedded_headers_hash(),
                     kind, key.size(), key);
}

std::string heading(const CompileRequest& request) {
  return heading("kernel", fmt::format("{}\n{:?}\n{:?}", fmt::join(request.options, "\n"),
                                       request.load_callback, request.store_callback));
}

std::string file_name(std::string_view key, std::string_view extension) {
  return fmt::format("tilefft-{}{}", hash_of(key), extension);
}

bool is_named_like_ours(const fs::path& file) {
  const std::string stem = file.stem();
  return (file.extension() == ".entry" || file.extension() == ".partial") &&
         stem.size() == file_name("", "").size() && stem.starts_with("tilefft-") &&
         stem.find_first_not_of("0123456789abcdef", stem.find('-') + 1) == std::string::npos;
}

/// A writer may have died anywhere in the signature.
void remove_if_ours(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return;
  std::string start(signature.size(), '\0');
  stream.read(start.data(), static_cast<std::streamsize>(start.size()));
  start.resize(stream.gcount());
  std::error_code ignored;
  if (!stream.bad() && signature.starts_with(start)) fs::remove(file, ignored);
}

/// By hand, since most mounts update access times rarely or never.
void mark_used(const fs::path& file) {
  timespec times[2] = {{}, {0, UTIME_OMIT}};
  clock_gettime(CLOCK_REALTIME, &times[0]);
  utimensat(AT_FDCWD, file.c_str(), times, 0);
}

/// Deletes abandoned files, and the entries that do not fit beside `newest` and more recent ones.
/// Processes that do this at once pick the same entries, so it needs no lock.
void trim(const fs::path& newest, double room) {
  struct Entry {
    std::pair<std::time_t, long> used;
    double bytes;
    fs::path file;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator next(newest.parent_path(), error), end; !error && next != end;
       next.increment(error)) {
    const fs::path& file = next->path();
    struct stat status {};
    if (file == newest || !is_named_like_ours(file)) continue;
    if (lstat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (file.extension() == ".entry") {
      entries.push_back(
          {{status.st_atim.tv_sec, status.st_atim.tv_nsec}, bytes_on_disk(status.st_size), file});
    } else if (std::time(nullptr) - status.st_mtime > abandoned_seconds) {
      remove_if_ours(file);
    }
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  for (const Entry& entry : entries) {
    room -= entry.bytes;
    if (room < 0) remove_if_ours(entry.file);
  }
}

std::optional<std::string> read_entry(const std::string& heading) {
  const fs::path directory = cache_directory();
  if (directory.empty()) return std::nullopt;
  const fs::path file = directory / file_name(heading, ".entry");
  std::ostringstream stream;
  stream << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string entry = stream.str();

  const std::size_t start = heading.size() + hash_of("").size();
  if (entry.size() < start) return std::nullopt;
  std::string contents = entry.substr(start);
  if (!entry.starts_with(heading + hash_of(contents))) return std::nullopt;
  mark_used(file);
  return contents;
}

bool write_entry(const std::string& heading, std::string_view contents) {
  const fs::path directory = cache_directory();
  const std::string entry = heading + hash_of(contents).append(contents);
  const double room = limit_bytes() - bytes_on_disk(entry.size());
  if (directory.empty() || room < 0) return false;
  std::error_code ignored;
  fs::create_directories(directory, ignored);
  // Machines may share the folder, so a process's number would not make the name its own.
  std::random_device random;
  const fs::path partial =
      directory / file_name(fmt::format("{} {}", random(), random()), ".partial");
  const fs::path file = directory / file_name(heading, ".entry");
  try {
    OutputFile output(file, partial);
    output.write(entry);
    output.close();
    mark_used(partial);
    output.commit();
  } catch (const Error&) {
    return false;
  }
  trim(file, room);
  return true;
}

}  // namespace

fs::path cache_directory() {
  if (limit_bytes() == 0) return {};
  if (const char* chosen = std::getenv("TILEFFT_CACHE_DIR")) return chosen;
  for (const auto& [variable, folder] :
       {std::pair{"XDG_CACHE_HOME", "tilefft"}, std::pair{"HOME", ".cache/tilefft"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base != '\0') return fs::path(base) / folder;
  }
  return {};
}

std::optional<std::string> read_cached(const CompileRequest& request) {
  return read_entry(heading(request));
}

bool write_cached(const CompileRequest& request, const std::string& cubin) {
  return write_entry(heading(request), cubin);
}

std::optional<std::string> read_note(std::string_view key) {
  return read_entry(heading("note", key));
}

bool write_note(std::string_view key, std::string_view text) {
  return write_entry(heading("note", key), text);
}

}  // namespace tilefft::cuda_backend
