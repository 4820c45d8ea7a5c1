#include "cuda/disk_cache.hpp"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cuda/embedded_headers.hpp"

namespace tilefft::cuda_backend {
namespace {

namespace fs = std::filesystem;

std::string hash_of(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

std::string key_of(const CompileRequest& request) {
  return fmt::format("tilefft kernel {}\n{}\n{:?}\n{:?}\n", embedded_headers_hash(),
                     fmt::join(request.options, "\n"), request.load_callback,
                     request.store_callback);
}

}  // namespace

fs::path cache_directory() {
  if (const char* chosen = std::getenv("TILEFFT_CACHE_DIR")) return chosen;
  for (const auto& [variable, folder] :
       {std::pair{"XDG_CACHE_HOME", "tilefft"}, std::pair{"HOME", ".cache/tilefft"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base != '\0') return fs::path(base) / folder;
  }
  return {};
}

std::optional<std::string> read_cached(const CompileRequest& request) {
  const fs::path directory = cache_directory();
  if (directory.empty()) return std::nullopt;
  const std::string key = key_of(request);
  std::ostringstream contents;
  contents << std::ifstream(directory / hash_of(key), std::ios::binary).rdbuf();
  const std::string entry = contents.str();

  const std::size_t start = key.size() + hash_of("").size();
  if (entry.size() <= start) return std::nullopt;
  std::string cubin = entry.substr(start);
  if (!entry.starts_with(key + hash_of(cubin))) return std::nullopt;
  return cubin;
}

bool write_cached(const CompileRequest& request, const std::string& cubin) {
  const fs::path directory = cache_directory();
  if (directory.empty()) return false;
  std::error_code error;
  fs::create_directories(directory, error);
  const std::string key = key_of(request);
  std::random_device random;
  const fs::path partial = directory / fmt::format("partial-{:08x}{:08x}", random(), random());

  std::ofstream file(partial, std::ios::binary);
  file << key << hash_of(cubin) << cubin;
  file.close();
  if (file) {
    fs::rename(partial, directory / hash_of(key), error);
    if (!error) return true;
  }
  fs::remove(partial, error);
  return false;
}

}  // namespace tilefft::cuda_backend
