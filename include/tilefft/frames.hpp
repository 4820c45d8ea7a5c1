// A job whose lines are the frames of long signals: cut from its input, or added into its output.
// `stft`, `istft` and `mel_spectrogram` are such jobs, and this is for those that need other steps.
#pragma once

#include <memory>

#include "tilefft/plan.hpp"

namespace tilefft {

/// What lies beyond a signal's ends: zeros, its mirror image without the last sample, that last
/// sample again and again, or the signal's other end.
enum class PadMode { constant, reflect, replicate, circular };

/// The job has one axis. On the side that is a signal, that is the axis of time, and the axis
/// before it has length 1. On the other side that one counts the frames. The steps' arrays
/// broadcast to frames on both sides.
struct Frames {
  std::int64_t length = 0;
  std::int64_t hop = 0;
  /// Samples added at each end before the signal is cut. A negative number drops samples.
  std::int64_t before = 0;
  std::int64_t after = 0;
  PadMode mode = PadMode::constant;
  /// The output is the signal, and the sum of its frames. This is the adjoint of cutting it, so
  /// what falls into a reflected, replicated or circular pad is added to the samples that fill the
  /// pad.
  bool overlaps = false;
  /// With `overlaps`, a real window: each sum is divided by the sum of its squares, unless that is
  /// 0. Without, a real matrix (bands, results) that multiplies each frame's real results.
  std::optional<View> weights{};
  /// Each band is then log(max(band, floor)).
  std::optional<double> log_floor{};

  bool operator==(const Frames&) const = default;
};

class FrameRunner;

/// Immutable and cheap to copy, as a `Plan` is. It takes no filter, sum or callback. The output is
/// apart from the input, and holds floats or doubles if it has bands or overlaps.
class TILEFFT_API FramePlan {
 public:
  FramePlan(const View& input, const View& output, const Options& options, const Frames& frames);

  std::size_t scratch_bytes() const;
  std::size_t table_bytes() const;

  /// `arrays` may have others for the steps, and as its `filter` other weights.
  void operator()(const View& input, const View& output, Stream stream = nullptr,
                  Scratch scratch = {}, const Arrays& arrays = {}) const;

 private:
  std::shared_ptr<const FrameRunner> runner_;
};

}  // namespace tilefft
