// What Linux says of this machine's memory.
#pragma once

#include <cstddef>
#include <string_view>

namespace tilefft {

/// Of the second or third level, or 0 where that is not known.
std::ptrdiff_t cache_level_bytes(int level);

/// Linux grants more memory than there is and then kills the process, so a job that needs more is
/// refused before it fills any. `subject` starts the message, and `fix` ends it.
void check_fits_in_memory(double bytes, std::string_view subject, std::string_view fix);

/// Whether the CPU can read there. It cannot read a GPU's memory.
bool is_readable(const void* address);

/// Large strides miss the TLB on every row, unless the array lies in huge pages.
void ask_for_huge_pages(char* data, std::size_t bytes);

}  // namespace tilefft
