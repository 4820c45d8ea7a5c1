// Large strides miss the TLB on every row, unless the array lies in huge pages.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace tilefft {

inline void ask_for_huge_pages(char* data, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t gap = -reinterpret_cast<std::uintptr_t>(data) % huge_page;
  if (bytes >= gap + huge_page) madvise(data + gap, bytes - gap, MADV_HUGEPAGE);
}

}  // namespace tilefft
