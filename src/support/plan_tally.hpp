// How the stand-ins tell `tilefft exec` of their plans: each adds one letter to a file that it
// made. That is counted even if the program forks, runs others, or crashes.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace tilefft {

/// The variable that holds the file's path.
inline constexpr const char* tally_variable = "TILEFFT_EXEC_TALLY";

enum class Tallied : char { fftw = 'f', cufft = 'c' };

inline void tally_plan(Tallied letter) {
  const char* const path = secure_getenv(tally_variable);
  const int file = path == nullptr ? -1 : open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t written = write(file, &letter, 1);
  close(file);
}

}  // namespace tilefft
