#include "cli/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "tilefft/error.hpp"

namespace tilefft::cli {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_parts(const fs::path& path, std::initializer_list<std::string_view> parts) {
  std::ofstream file(path, std::ios::binary);
  if (!file) return last_error();
  for (const std::string_view part : parts) file << part;
  file.close();
  return file ? std::error_code{} : last_error();
}

std::error_code replace(const fs::path& path, std::initializer_list<std::string_view> parts) {
  std::error_code ignored;
  const fs::file_status before = fs::status(path, ignored);
  if (fs::exists(before) && !fs::is_regular_file(before)) return write_parts(path, parts);
  if (fs::exists(before) && access(path.c_str(), W_OK) != 0) return last_error();

  const fs::path target = fs::exists(before) ? fs::canonical(path) : path;
  const fs::path partial = target.parent_path() / fmt::format(".tilefft-{}.partial", getpid());
  std::error_code error = write_parts(partial, parts);
  if (!error && fs::exists(before)) fs::permissions(partial, before.permissions(), ignored);
  if (!error) fs::rename(partial, target, error);
  if (error) fs::remove(partial, ignored);
  return error;
}

}  // namespace

void write_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  if (const std::error_code error = replace(path, parts)) {
    throw Error(fmt::format("{}: cannot write it: {}. Choose another output path.", path.string(),
                            error.message()));
  }
}

}  // namespace tilefft::cli
