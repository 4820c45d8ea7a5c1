// A signal to try the command on: tones, of which the weakest is hidden in any one segment's noise
// and stands out only in the average.
#include <cmath>
#include <numbers>
#include <random>

#include "cli/spectrum/read/source.hpp"

namespace tilefft::cli {
namespace {

class Demo : public Source {
 public:
  Demo() {
    signal.format = "tones at 375, 1250 and 3000 Hz in noise";
    signal.set_channels(1);
    signal.rate = rate;
  }

  std::int64_t read(double* values, std::int64_t frames) override {
    frames = std::min(frames, seconds * rate - done_);
    for (std::int64_t i = 0; i < frames; ++i, ++done_) {
      const double turn = 2 * std::numbers::pi * static_cast<double>(done_) / rate;
      rumble_ = 0.7 * rumble_ + noise_(random_);
      values[i] = 0.5 * std::sin(375 * turn) + 0.05 * std::sin(1250 * turn) +
                  0.002 * std::sin(3000 * turn) + rumble_;
    }
    return frames;
  }

 private:
  static constexpr std::int64_t rate = 8000;
  static constexpr std::int64_t seconds = 30;

  std::mt19937 random_;
  std::normal_distribution<double> noise_{0, 0.02};
  double rumble_ = 0;
  std::int64_t done_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_demo() { return std::make_unique<Demo>(); }

}  // namespace tilefft::cli
