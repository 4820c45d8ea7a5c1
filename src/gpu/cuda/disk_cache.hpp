// Keeps compiled kernels and short notes between processes, one file each, within a size limit.
//
// An entry appears by rename, so no reader sees half of one, and it carries its whole key and a
// checksum, so a damaged or stale one is only a miss. The key has the library's version but not
// NVRTC's: any cubin that the driver accepts will do, and a warm start then never loads NVRTC.
//
// A read stamps its file's access time, and a write deletes the entries with the oldest stamps.
// The folder may be the user's own, so a file is ours only if its name and its first bytes say so.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "gpu/cuda/compiler.hpp"

namespace tilefft::cuda_backend {

/// From TILEFFT_CACHE_DIR, XDG_CACHE_HOME or HOME. Empty if the cache is off.
std::filesystem::path cache_directory();

std::optional<std::string> read_cached(const CompileRequest& request);

/// Returns whether the entry was stored. A cache that cannot be written is no error for a plan.
bool write_cached(const CompileRequest& request, const std::string& cubin);

/// Compiles the entry if it is missing. Returns whether it is there now.
inline bool fill_cache(const CompileRequest& request) {
  return read_cached(request).has_value() || write_cached(request, compile(request));
}

/// The same for any text under any key. If it depends on the GPU, the key must name the GPU.
std::optional<std::string> read_note(std::string_view key);
bool write_note(std::string_view key, std::string_view text);

}  // namespace tilefft::cuda_backend
