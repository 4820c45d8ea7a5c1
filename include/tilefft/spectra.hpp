// Spectra of a long signal, cut into segments along one axis. The other axes are channels.
// `welch`, `csd` and `spectrogram` have the arguments and values of scipy.signal's.
#pragma once

#include <memory>

#include "tilefft/plan.hpp"
#include "tilefft/window_function.hpp"

namespace tilefft {

enum class Of { power, magnitude, complex };

/// The plain mean of |X|^2, |X| or X, with no scaling. A real signal gives half the spectrum.
struct MeanSpectrumOptions {
  std::int64_t segment = 1024;
  /// Defaults to `segment`.
  std::optional<std::int64_t> hop{};
  WindowFunction window{"boxcar"};
  Of of = Of::power;
  int axis = -1;
  Detrend detrend = Detrend::none;
  /// The length that a segment is padded to.
  std::optional<std::int64_t> nfft{};
  /// As `Options::workers`.
  int workers = 1;

  bool operator==(const MeanSpectrumOptions&) const = default;
};

enum class Scaling { density, spectrum };
enum class Average { mean, median };

struct WelchOptions {
  double fs = 1;
  WindowFunction window{"hann"};
  /// Defaults to 256, or to the length of a window given by its values.
  std::optional<std::int64_t> nperseg{};
  /// Defaults to half a segment.
  std::optional<std::int64_t> noverlap{};
  std::optional<std::int64_t> nfft{};
  Detrend detrend = Detrend::constant;
  bool return_onesided = true;
  Scaling scaling = Scaling::density;
  int axis = -1;
  /// The median stores every segment's spectrum, in memory from the pool.
  Average average = Average::mean;
  /// As `Options::workers`.
  int workers = 1;
  /// From one segment's start to the next. It overrides `noverlap`.
  std::optional<std::int64_t> hop{};

  bool operator==(const WelchOptions&) const = default;
};

enum class SpectrogramMode { psd, complex, magnitude, angle, phase };

/// Frequency replaces `axis`, and time is a new last axis.
struct SpectrogramOptions {
  double fs = 1;
  WindowFunction window{"tukey", {0.25}};
  std::optional<std::int64_t> nperseg{};
  /// Defaults to an eighth of a segment.
  std::optional<std::int64_t> noverlap{};
  std::optional<std::int64_t> nfft{};
  Detrend detrend = Detrend::constant;
  bool return_onesided = true;
  Scaling scaling = Scaling::density;
  int axis = -1;
  SpectrogramMode mode = SpectrogramMode::psd;
  /// As `Options::workers`.
  int workers = 1;
  /// From one segment's start to the next. It overrides `noverlap`.
  std::optional<std::int64_t> hop{};

  bool operator==(const SpectrogramOptions&) const = default;
};

/// How a signal is cut, and what comes out.
struct TILEFFT_API SpectrumInfo {
  /// Of the output. Integer samples may also be given an output of double precision.
  Dims shape;
  DType dtype = DType::float32;
  std::int64_t segment = 0;
  std::int64_t hop = 0;
  std::int64_t nfft = 0;
  /// Samples after the last whole segment are dropped.
  std::int64_t segments = 0;
  bool one_sided = true;
  double fs = 1;
  /// Not empty if the signal is shorter than a segment, which then shrinks to fit.
  std::string warning{};

  /// Of each bin. Two sides are in the order of `fftfreq`: 0 up, then the negative ones.
  std::vector<double> frequencies() const;
  /// Of each segment's centre.
  std::vector<double> times() const;
};

/// These read only shapes and types.
TILEFFT_API SpectrumInfo mean_spectrum_info(const View& signal,
                                            const MeanSpectrumOptions& options = {});
TILEFFT_API SpectrumInfo welch_info(const View& signal, const WelchOptions& options = {});
TILEFFT_API SpectrumInfo csd_info(const View& x, const View& y, const WelchOptions& options = {});
TILEFFT_API SpectrumInfo spectrogram_info(const View& signal,
                                          const SpectrogramOptions& options = {});

TILEFFT_API SpectrumInfo mean_spectrum(const View& signal, const View& output,
                                       const MeanSpectrumOptions& options = {},
                                       Stream stream = nullptr);
TILEFFT_API SpectrumInfo welch(const View& signal, const View& output,
                               const WelchOptions& options = {}, Stream stream = nullptr);
/// The average of conj(X) Y. The channels broadcast, and the shorter signal is padded with zeros.
TILEFFT_API SpectrumInfo csd(const View& x, const View& y, const View& output,
                             const WelchOptions& options = {}, Stream stream = nullptr);
TILEFFT_API SpectrumInfo spectrogram(const View& signal, const View& output,
                                     const SpectrogramOptions& options = {},
                                     Stream stream = nullptr);

class SpectrumRunner;

/// One of those four, with its window and its plan made once. Immutable and cheap to copy. The last
/// copy must outlive the runs that it queued. The pointers may be null when it is made.
class TILEFFT_API SpectrumPlan {
 public:
  SpectrumPlan(const View& signal, const View& output, const MeanSpectrumOptions& options);
  SpectrumPlan(const View& signal, const View& output, const WelchOptions& options);
  SpectrumPlan(const View& signal, const View& output, const SpectrogramOptions& options);
  SpectrumPlan(const View& x, const View& y, const View& output, const WelchOptions& options);

  const SpectrumInfo& info() const;
  /// What it holds between runs.
  std::size_t table_bytes() const;
  /// For its scratch and its explanation.
  const Plan& plan() const;

  void operator()(const View& signal, const View& output, Stream stream = nullptr,
                  Scratch scratch = {}) const;
  void operator()(const View& x, const View& y, const View& output, Stream stream = nullptr,
                  Scratch scratch = {}) const;

 private:
  std::shared_ptr<const SpectrumRunner> runner_;
};

/// Takes a stream in pieces of any size, in constant memory, and gives what `welch` or
/// `mean_spectrum` would give for the whole of it.
class TILEFFT_API SpectrumAccumulator {
 public:
  /// `layout` gives the pieces' type and channels, and the device that does the work. Its pointer,
  /// its strides and its length along the options' `axis` are ignored. The median is refused.
  SpectrumAccumulator(const View& layout, const WelchOptions& options);
  SpectrumAccumulator(const View& layout, const MeanSpectrumOptions& options);
  SpectrumAccumulator(SpectrumAccumulator&&) noexcept;
  SpectrumAccumulator& operator=(SpectrumAccumulator&&) noexcept;
  ~SpectrumAccumulator();

  /// The piece has any strides, and lies on the CPU or on the accumulator's device, after the work
  /// queued on the default stream. Its memory is free again on return.
  void add(const View& piece);

  /// Of each channel, so far.
  std::int64_t samples() const;

  /// For the stream so far.
  SpectrumInfo info() const;

  /// Writes the spectrum of the stream so far, to an output on the CPU of either precision. More
  /// pieces may follow.
  void result(const View& output);

  /// The stream so far. An accumulator with the same layout and options can `restore` it, on any
  /// device and in any later release.
  std::vector<double> save();
  void restore(std::span<const double> saved);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tilefft
