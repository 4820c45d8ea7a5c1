// Writes a file so that a failure leaves what was there before.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace tilefft::cli {

/// Writes beside `path` and renames. A device or a pipe is written directly.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

}  // namespace tilefft::cli
