#include "support/host.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include <fmt/format.h>

#include "tilefft/error.hpp"

namespace tilefft {

std::ptrdiff_t cache_level_bytes([[maybe_unused]] int level) {
#ifdef _SC_LEVEL2_CACHE_SIZE
  return sysconf(level == 2 ? _SC_LEVEL2_CACHE_SIZE : _SC_LEVEL3_CACHE_SIZE);
#else
  return 0;
#endif
}

void check_fits_in_memory(double bytes, std::string_view subject, std::string_view fix) {
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  if (bytes <= memory) return;
  throw OutOfMemory(fmt::format(
      "{} needs about {:.0f} bytes of tables and working space, and this machine has {:.0f}. {}.",
      subject, bytes, memory, fix));
}

bool is_readable(const void* address) {
  // The kernel reads the 8 bytes of the mask before it refuses the operation, and changes nothing.
  constexpr int no_operation = -1;
  const std::uintptr_t mask = reinterpret_cast<std::uintptr_t>(address) / 8 * 8;
  return syscall(SYS_rt_sigprocmask, no_operation, mask, nullptr, 8) != 0 && errno != EFAULT;
}

void ask_for_huge_pages(char* data, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t gap = -reinterpret_cast<std::uintptr_t>(data) % huge_page;
  if (bytes >= gap + huge_page) madvise(data + gap, bytes - gap, MADV_HUGEPAGE);
}

}  // namespace tilefft
