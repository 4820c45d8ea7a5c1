#include "cli/spectrum/read_ahead.hpp"

#include <unistd.h>

#include <cmath>
#include <span>

namespace tilefft::cli {
namespace {

constexpr std::int64_t piece_doubles = 1 << 19;
constexpr std::chrono::milliseconds update_period{250};
constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

ReadAhead::ReadAhead(Source& source, std::int64_t least_frames, std::int64_t most_frames)
    : source_(source),
      width_(source.signal.doubles_per_frame()),
      piece_frames_(std::max(least_frames, piece_doubles / width_)),
      most_frames_(most_frames),
      file_bytes_(source.file ? source.file->size() : std::nullopt),
      current_(std::make_unique_for_overwrite<double[]>(piece_frames_ * width_)),
      coming_(std::make_unique_for_overwrite<double[]>(piece_frames_ * width_)) {
  start_reading();
}

ReadAhead::~ReadAhead() {
  if (source_.file) source_.file->cancel();
  if (reading_.valid()) reading_.wait();
  if (updates_shown_ > 0) std::fputs(erase_line, stderr);
}

View ReadAhead::next() {
  std::int64_t frames = 0;
  if (reading_.valid()) {
    do show_progress();
    while (reading_.wait_for(update_period) == std::future_status::timeout);
    frames = reading_.get();
    delivered_ += frames;
    std::swap(current_, coming_);
    if (frames == piece_frames_ && delivered_ < most_frames_) {
      start_reading();
    } else {
      finish();
    }
  }
  const Signal& signal = source_.signal;
  return {current_.get(),
          signal.complex ? DType::complex128 : DType::float64,
          {frames, signal.channels.size()}};
}

void ReadAhead::start_reading() {
  reading_ = std::async(std::launch::async, [this] {
    return read(coming_.get(), std::min(piece_frames_, most_frames_ - delivered_));
  });
}

std::int64_t ReadAhead::read(double* values, std::int64_t frames) {
  frames = source_.read(values, frames);
  const int parts = source_.signal.complex ? 2 : 1;
  if (const double middle = source_.signal.middle; parts == 2 && middle != 0) {
    for (double& part : std::span(values, frames * width_)) part -= middle;
  }
  for (std::int64_t i = 0; i < frames * width_; i += parts) {
    if (std::isfinite(values[i]) && std::isfinite(values[i + parts - 1])) continue;
    if (not_finite_++ == 0) first_not_finite_ = (delivered_ * width_ + i) / parts;
  }
  return frames;
}

void ReadAhead::show_progress() {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
  const auto due = static_cast<std::int64_t>(elapsed / update_period);
  if (due <= updates_shown_ || !source_.file || isatty(STDERR_FILENO) == 0) return;
  updates_shown_ = due;
  const auto bytes = static_cast<double>(source_.file->bytes_read());
  std::string line =
      fmt::format("{:.0f} MB at {:.1f} MB/s", bytes / 1e6, bytes / 1e6 / elapsed.count());
  if (file_bytes_ && bytes > 0) {
    const double done = std::min(1.0, bytes / static_cast<double>(*file_bytes_));
    line +=
        fmt::format(", {:.0f}%, {:.0f} s to go", 100 * done, elapsed.count() * (1 - done) / done);
  }
  fmt::print(stderr, "{}read {}", erase_line, line);
}

void ReadAhead::finish() {
  source_.finish();
  if (not_finite_ == 0) return;
  Signal& signal = source_.signal;
  const std::int64_t channels = std::ssize(signal.channels);
  signal.warnings.push_back(fmt::format(
      "{} {} NaN or infinite, the first at index {} of {}. As in SciPy, one in any segment makes "
      "its channel's spectrum NaN.",
      counted(not_finite_, "sample"), not_finite_ == 1 ? "is" : "are", first_not_finite_ / channels,
      signal.channels[first_not_finite_ % channels]));
}

}  // namespace tilefft::cli
