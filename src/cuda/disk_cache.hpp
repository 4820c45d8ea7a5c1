// Keeps compiled kernels between processes, one file each.
//
// An entry appears by rename, so no reader sees half of one, and it carries its whole key and a
// checksum, so a damaged or stale one is only a miss. The key leaves out NVRTC's version: any
// cubin that the driver accepts will do, and a warm start then never loads NVRTC.
#pragma once

#include <filesystem>
#include <optional>

#include "cuda/compiler.hpp"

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

}  // namespace tilefft::cuda_backend
