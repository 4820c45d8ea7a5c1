#include "tilefft/audio.hpp"

#include <fmt/format.h>

#include "api/copy.hpp"
#include "api/devices.hpp"
#include "problem/layout.hpp"
#include "runtime/captured.hpp"
#include "signal/tables.hpp"
#include "support/recent.hpp"

namespace tilefft {
namespace {

/// PyTorch's limit for a sum of the window's squares.
constexpr double least_envelope = 1e-11;

/// The window's own stretch of each frame, which is all that is read or written.
Frames frames_of(const StftOptions& options) {
  const std::int64_t n = options.n_fft;
  const std::int64_t length = options.window_length.value_or(
      options.window.values.empty() ? n : std::ssize(options.window.values));
  const std::int64_t hop = options.hop.value_or(n / 4);
  if (n < 1 || n > size_limit || length < 1 || length > n || hop < 1) {
    throw InvalidArgument(fmt::format(
        "options: n_fft is {}, the window's length {} and the hop {}. Make all at least 1, and the "
        "window no longer than n_fft.",
        n, length, hop));
  }
  if (options.power && *options.power != 1 && *options.power != 2)
    throw InvalidArgument(fmt::format("power: it is {}. Use 1 or 2.", *options.power));
  const std::int64_t pad = options.center ? n / 2 : 0;
  const std::int64_t left = (n - length) / 2;
  return {length, hop, pad - left, pad - (n - length - left), options.pad_mode};
}

void check_rank(const View& view, const char* name, int least) {
  if (view.shape.size() >= least) return;
  throw InvalidArgument(fmt::format("{}: shape {} has too few axes. Give it at least {}.", name,
                                    to_string(view.shape), least));
}

/// With an empty axis for the frames.
View as_signal(const View& signal) {
  check_rank(signal, "signal", 1);
  View view = with_axis(signal, signal.shape.back(), signal.strides.back());
  view.shape[signal.shape.size() - 1] = 1;
  return view;
}

/// As (frames, bins).
View as_frames(View spectra) {
  check_rank(spectra, "spectra", 2);
  for (Dims* dims : {&spectra.shape, &spectra.strides})
    std::iter_swap(dims->end() - 2, dims->end() - 1);
  return spectra;
}

struct WindowedPlan {
  DeviceTable window;
  FramePlan plan;

  WindowedPlan(const View& input, const View& output, const StftOptions& options,
               const Frames& frames)
      : window(checked_window(input, output, options, frames),
               real_type_of(working_type(output.dtype)), input.device),
        plan(input, output, job_of(input, output, options, frames), with_window(frames)) {}

 private:
  static std::vector<double> checked_window(const View& input, const View& output,
                                            const StftOptions& options, const Frames& frames) {
    std::vector<double> values = get_window(options.window, frames.length);
    if (frames.overlaps)
      check_invertible(values, frames.hop, *(input.shape.end() - 2), frames.before,
                       output.shape.back());
    return values;
  }

  Frames with_window(Frames frames) const {
    if (frames.overlaps) frames.weights = window.view;
    return frames;
  }

  Options job_of(const View& input, const View& output, const StftOptions& options,
                 const Frames& frames) const {
    const std::int64_t left = (options.n_fft - frames.length) / 2;
    Options job{.axes = {-1},
                .size = {options.n_fft},
                .norm = options.normalized ? Norm::ortho : Norm::backward,
                .workers = options.workers};
    if (frames.overlaps) {
      job.store.push_back(steps::multiply(window.view));
      job.crop = {{left, left + frames.length}};
      job.kind = is_complex(output.dtype) ? Kind::c2c : Kind::c2r;
      job.direction = Direction::inverse;
      return job;
    }
    job.load.push_back(steps::multiply(window.view));
    job.offset = {left};
    job.kind = options.onesided && !is_complex(input.dtype) ? Kind::r2c : Kind::c2c;
    if (options.power)
      job.store.push_back(*options.power == 1 ? steps::magnitude() : steps::squared_magnitude());
    return job;
  }
};

using SharedPlan = std::shared_ptr<const WindowedPlan>;

auto& recent_frame_plans =
    *new Recent<std::tuple<View, View, StftOptions, Frames, const Backend*>, SharedPlan>(
        16, most_cached_bytes,
        [](const SharedPlan& own) { return own->plan.table_bytes() + own->window.memory.bytes(); });

void run_frames(const View& input, const View& output, const StftOptions& options, Frames frames,
                Stream stream) {
  const Arrays arrays{.filter = frames.weights};
  if (frames.weights) frames.weights = without_data(*frames.weights);
  const Backend& backend = backend_of(input.device);
  const SharedPlan own = recent_frame_plans.find_or_make(
      {without_data(input), without_data(output), options, frames, &backend},
      [&] { return std::make_shared<const WindowedPlan>(input, output, options, frames); });
  if (stream != nullptr && backend.is_recording(stream)) keep_forever(own);
  own->plan(input, output, stream, {}, arrays);
}

}  // namespace

void check_invertible(const std::vector<double>& window, std::int64_t hop, std::int64_t frames,
                      std::int64_t before, std::int64_t length) {
  const std::int64_t segment = std::ssize(window);
  const std::int64_t end = std::min(before + length, (frames - 1) * hop + segment);
  // Away from both ends the sums repeat, so a stretch at each end has all that there are.
  const std::int64_t reach = segment + hop;
  for (const std::int64_t start : {before, std::max(before, end - reach)}) {
    std::vector<double> sums(std::clamp<std::int64_t>(end - start, 0, reach));
    const std::int64_t stop = start + std::ssize(sums);
    for (std::int64_t t = std::max<std::int64_t>((start - segment) / hop, 0);
         t < frames && t * hop < stop; ++t) {
      for (std::int64_t i = std::max<std::int64_t>(start - t * hop, 0);
           i < std::min(segment, stop - t * hop); ++i)
        sums[t * hop + i - start] += window[i] * window[i];
    }
    const auto gap =
        std::ranges::find_if(sums, [](double sum) { return !(sum >= least_envelope); });
    if (gap == sums.end()) continue;
    throw InvalidArgument(fmt::format(
        "window: at a hop of {} its squares add up to {:.1e} at sample {}, so the transform cannot "
        "be "
        "inverted. Use a shorter hop, centred frames, or a window that is not 0 at its ends.",
        hop, *gap, start - before + (gap - sums.begin())));
  }
}

Dims stft_shape(const View& signal, const StftOptions& options) {
  const Frames frames = frames_of(options);
  Dims shape = as_signal(signal).shape;
  const std::int64_t padded = shape.back() + frames.before + frames.after;
  const bool is_halved = options.onesided && !is_complex(signal.dtype);
  shape[shape.size() - 2] = is_halved ? options.n_fft / 2 + 1 : options.n_fft;
  shape[shape.size() - 1] = padded < frames.length ? 0 : (padded - frames.length) / frames.hop + 1;
  return shape;
}

void stft(const View& signal, const View& spectra, const StftOptions& options, Stream stream) {
  run_frames(as_signal(signal), as_frames(spectra), options, frames_of(options), stream);
}

void istft(const View& spectra, const View& signal, const StftOptions& options, Stream stream) {
  Frames frames = frames_of(options);
  frames.mode = PadMode::constant;
  frames.overlaps = true;
  const View input = as_frames(spectra);
  const bool is_halved = options.onesided && !is_complex(signal.dtype);
  if (const std::int64_t bins = is_halved ? options.n_fft / 2 + 1 : options.n_fft;
      input.shape.back() != bins) {
    throw InvalidArgument(
        fmt::format("spectra: they have {} bins, and these options give {}. Set n_fft and onesided "
                    "as for stft.",
                    input.shape.back(), bins));
  }
  run_frames(input, as_signal(signal), options, frames, stream);
}

void mel_spectrogram(const View& signal, const View& filters, const View& output,
                     const StftOptions& options, std::optional<double> log_floor, Stream stream) {
  StftOptions powered = options;
  powered.power = options.power.value_or(2);
  Frames frames = frames_of(powered);
  frames.weights = filters;
  frames.log_floor = log_floor;
  run_frames(as_signal(signal), as_frames(output), powered, frames, stream);
}

}  // namespace tilefft
