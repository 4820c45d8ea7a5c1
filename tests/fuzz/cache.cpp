// A damaged entry of the kernel cache is a miss: what is read always matches its stored checksum.
#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "gpu/cuda/disk_cache.hpp"
#include "gpu/cuda/embedded_headers.hpp"

namespace cache = tilefft::cuda_backend;

const char* cache::embedded_headers_hash() { return "headers"; }

/// The first byte says where the rest is written over the entry.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  if (size == 0) return 0;
  if (!cache::write_note("key", "contents")) std::abort();
  std::string stored;
  for (const auto& entry : std::filesystem::directory_iterator(cache::cache_directory())) {
    std::fstream file(entry.path(), std::ios::binary | std::ios::in | std::ios::out);
    file.seekp(bytes[0] & 127).write(bytes + 1, static_cast<std::streamsize>(size - 1)).flush();
    if (bytes[0] < 0) std::filesystem::resize_file(entry.path(), file.tellp());
    stored.resize(std::filesystem::file_size(entry.path()));
    file.seekg(0).read(stored.data(), static_cast<std::streamsize>(stored.size()));
  }
  // The fuzzer learns checksums from comparisons, so it can write a whole, undamaged entry.
  const auto text = cache::read_note("key");
  if (!text) return 0;
  if (!stored.ends_with(fmt::format("\nkey\n{:016x}{}", std::hash<std::string>{}(*text), *text)))
    std::abort();
  return 0;
}
