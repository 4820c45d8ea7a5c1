#include "support/shared_pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "tilefft/error.hpp"

namespace tilefft {
namespace {

[[noreturn]] void refuse_pages(std::size_t bytes, int error) {
  throw OutOfMemory(
      fmt::format("cannot share {} bytes of host memory: {}. Free some memory, or use more nodes.",
                  bytes, std::generic_category().message(error)));
}

/// Takes over the descriptor.
std::shared_ptr<char> map_file(int descriptor, std::size_t bytes, bool keeps_open) {
  void* const data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  const int error = errno;
  if (data == MAP_FAILED || !keeps_open) close(descriptor);
  if (data == MAP_FAILED) refuse_pages(bytes, error);
  madvise(data, bytes, MADV_HUGEPAGE);
  return {static_cast<char*>(data), [=](char* mapped) {
            munmap(mapped, bytes);
            if (keeps_open) close(descriptor);
          }};
}

}  // namespace

std::string node_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code unknown;
  return fmt::format("{} {} {}", host.data(), boot,
                     std::filesystem::read_symlink("/proc/self/ns/pid", unknown).string());
}

SharedPages make_shared_pages(std::size_t bytes) {
  // Linux would try to grant such a request, and kill a process.
  if (bytes / sysconf(_SC_PAGE_SIZE) >= static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)))
    refuse_pages(bytes, ENOMEM);
  const int descriptor = memfd_create("tilefft", MFD_CLOEXEC);
  if (descriptor < 0) refuse_pages(bytes, errno);
  SharedPages pages{map_file(descriptor, bytes, true), {getpid(), descriptor}};
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
  if (error != 0) refuse_pages(bytes, error);
  return pages;
}

std::shared_ptr<char> map_shared_pages(const PagesHandle& handle, std::size_t bytes) {
  const std::string path = fmt::format("/proc/{}/fd/{}", handle.process, handle.descriptor);
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) refuse_pages(bytes, errno);
  return map_file(descriptor, bytes, false);
}

}  // namespace tilefft
