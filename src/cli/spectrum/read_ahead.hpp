// Reads the next piece of a signal on another thread while the caller works on this one. It notes
// samples that are not finite on the way, and shows progress if standard error is a terminal.
#pragma once

#include <chrono>
#include <future>

#include "cli/spectrum/read/source.hpp"

namespace tilefft::cli {

class ReadAhead {
 public:
  /// Pieces have at least `least_frames`, but for the last. The stream ends after `most_frames`.
  ReadAhead(Source& source, std::int64_t least_frames, std::int64_t most_frames);
  /// Returns promptly, even if the source is a pipe that is waiting.
  ~ReadAhead();

  /// Of shape (frames, channels), and valid until the next call. Past the end it has no frames, and
  /// the source is finished. Throws what the source threw.
  View next();

 private:
  void start_reading();
  std::int64_t read(double* values, std::int64_t frames);
  void show_progress();
  void finish();

  Source& source_;
  std::int64_t width_;
  std::int64_t piece_frames_;
  std::int64_t most_frames_;
  std::optional<std::int64_t> file_bytes_;
  std::unique_ptr<double[]> current_;
  std::unique_ptr<double[]> coming_;
  std::int64_t delivered_ = 0;
  std::int64_t not_finite_ = 0;
  std::int64_t first_not_finite_ = 0;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::int64_t updates_shown_ = 0;
  std::future<std::int64_t> reading_;
};

}  // namespace tilefft::cli
