// Lets an `InterruptScope` stop long work. Every loop that can run for a second counts its points.
#pragma once

#include <cstdint>

namespace tilefft {

namespace detail {
inline constinit thread_local std::int64_t points_before_poll = 0;
}

/// Calls this thread's poll if that is due, and so may throw.
void poll_for_interrupt();

inline void count_work(std::int64_t points) {
  if ((detail::points_before_poll -= points) < 0) poll_for_interrupt();
}

}  // namespace tilefft
