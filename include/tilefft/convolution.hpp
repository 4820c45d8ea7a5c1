// Convolution and correlation, with the values of scipy.signal.fftconvolve and correlate.
// The other axes are batch, and broadcast between the signal and the kernel.
#pragma once

#include <memory>

#include "tilefft/plan.hpp"

namespace tilefft {

enum class Mode {
  full,      ///< n + m - 1 values
  same,      ///< the middle n of those
  valid,     ///< the |n - m| + 1 that need no padding
  circular,  ///< n values, with the signal taken as periodic
  causal     ///< the first n of the full values, as a filter gives them
};

/// An FFT spreads a NaN, or the rounding error of a huge value, over its whole block. A direct sum
/// keeps it to the results that it is a term of. That takes no steps, no circular mode, and only an
/// output of floats or doubles.
enum class ConvolutionMethod {
  /// The quickest, but that a correlation is a direct sum wherever SciPy's is.
  automatic,
  direct,
  /// One transform or overlapping blocks, whichever is quicker.
  fft
};

struct ConvolutionOptions {
  /// Empty means all of them.
  Dims axes{};
  Mode mode = Mode::full;
  /// Correlates: the kernel is reversed and conjugated.
  bool correlate = false;
  /// Steps on the signal and on the result.
  std::vector<Step> load{};
  std::vector<Step> store{};
  std::size_t scratch_limit = Options{}.scratch_limit;
  /// As `Options::workers`.
  int workers = 1;
  ConvolutionMethod method = ConvolutionMethod::automatic;
  /// As `Options::effort`, where a `Convolution` counts as a plan.
  Effort effort = Effort::automatic;
};

TILEFFT_API Dims convolution_shape(const Dims& signal_shape, const Dims& kernel_shape,
                                   const ConvolutionOptions& options = {});

/// Whether `convolve` or `correlate` takes a direct sum, given floats or doubles. On a GPU,
/// `convolve` takes one only if it is told to.
TILEFFT_API bool convolves_directly(const Dims& signal_shape, const Dims& kernel_shape,
                                    const ConvolutionOptions& options);

/// For a caller that holds the kernel's spectrum itself: the signal's transform, with its kind,
/// axes, size, crop, taps, effort and steps. Its filter is to be the kernel's transform over the
/// same axes at the same size, after reversing and conjugating the kernel for a correlation. `real`
/// says that the signal, the kernel and the output all are. Only the signal's shape and strides are
/// read.
TILEFFT_API Options convolution_job(const View& signal, const Dims& kernel_shape, bool real,
                                    const ConvolutionOptions& options = {});

/// A kernel's spectrum, computed once, with the plan that applies it to signals of one layout.
/// So its method is always the FFT. Immutable and cheap to copy. The last copy must outlive the
/// runs that it queued.
class TILEFFT_API Convolution {
 public:
  /// Transforms the kernel on `stream`. The signal's and the output's pointers may be null.
  Convolution(const View& signal, const View& kernel, const View& output,
              const ConvolutionOptions& options = {}, Stream stream = nullptr);

  const Plan& plan() const;

  void operator()(const View& signal, const View& output, Stream stream = nullptr,
                  Scratch scratch = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

struct FirOptions {
  /// Of time, in the pieces.
  std::int64_t axis = -1;
  /// `automatic` is a direct sum wherever a correlation's is.
  ConvolutionMethod method = ConvolutionMethod::automatic;
  int workers = 1;
};

/// Filters a stream that comes in pieces of any length. Their results, end to end, are the causal
/// convolution of the whole. One thread at a time may use it, and all its work goes on one stream.
class TILEFFT_API FirFilter {
 public:
  /// It copies the taps, which have one axis and lie on the device of the pieces.
  explicit FirFilter(const View& taps, const FirOptions& options = {}, Stream stream = nullptr);
  FirFilter(FirFilter&&) noexcept;
  FirFilter& operator=(FirFilter&&) noexcept;
  ~FirFilter();

  /// The output has the piece's shape, and may be the piece. It holds floats or doubles, of the
  /// taps' precision. Pieces differ only in their length and strides.
  void operator()(const View& piece, const View& output);

  /// Starts another stream of samples.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The output is real if both the signal and the kernel are.
TILEFFT_API void convolve(const View& signal, const View& kernel, const View& output,
                          const ConvolutionOptions& options = {}, Stream stream = nullptr);
TILEFFT_API void correlate(const View& signal, const View& kernel, const View& output,
                           const ConvolutionOptions& options = {}, Stream stream = nullptr);

}  // namespace tilefft
