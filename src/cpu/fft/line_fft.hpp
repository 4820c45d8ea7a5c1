// The FFT of contiguous lines of any length, with SIMD within the line unless it is very short.
#pragma once

#include <memory>
#include <string>

#include "cpu/fft/work.hpp"
#include "line/arguments.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class LineFft {
 public:
  LineFft() = default;
  LineFft(const LineFft&) = delete;
  LineFft& operator=(const LineFft&) = delete;
  virtual ~LineFft() = default;

  virtual std::ptrdiff_t work_bytes(int workers) const = 0;
  virtual std::string describe() const = 0;
  /// About how many its stages store for one line, to pace a `Lookahead`. 0 if it has no use for
  /// one.
  virtual std::int64_t vectors_stored() const = 0;

  /// Whether it reads only the job's `inputs`, and whether it writes only its `results`.
  virtual bool clips_source() const { return false; }
  virtual bool clips_sink() const { return false; }

  /// A kernel that does all the work for one line, if there is one.
  virtual Direct lone_line() const { return {}; }

  /// Whether it can add the square of each real of its results to `sums`, without storing them.
  virtual bool adds_squares() const { return false; }
  virtual void add_squares(Rows /*in*/, Rows /*sums*/, std::int64_t /*lines*/,
                           const Work& /*work*/) const {}

  /// Each row is a line. `in` and `out` may be the same.
  virtual void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const = 0;
};

/// The lines to transform. The two write factors have the same magnitude.
template <class Real>
struct LineJob {
  std::int64_t length;
  PassFactors<Real> factors{};
  /// About how many come in one call.
  std::int64_t lines = 1;
  /// The points that can differ from 0, and the results that are needed.
  std::int64_t inputs = length;
  std::int64_t results = length;
  /// Whether the input is working space, with room for the results.
  bool overwrites = false;
};

template <class Real>
std::unique_ptr<LineFft<Real>> make_line_fft(const LineJob<Real>& job);

/// From a line of reals straight to its half spectrum. Null where pairs of reals and a fold are
/// better or, for an odd length, complex values.
template <class Real>
std::unique_ptr<LineFft<Real>> make_unfolded_real_fft(const LineJob<Real>& job);

/// Whether vectors fit so badly within such lines that transposing many of them pays.
template <class Real>
bool is_quicker_across(std::int64_t length, bool is_real, std::int64_t lines);

/// Whether a line is taken in two trips, which threads can share.
template <class Real>
bool is_four_step(std::int64_t length);

/// Conjugating before and after a transform inverts it. So any factors are met by a transform of
/// direction `sign_of(factors)` whose input has these weights.
template <class Real>
Real sign_of(const PassFactors<Real>& factors) {
  return factors.write_real == factors.write_imaginary ? 1 : -1;
}
template <class Real>
Weights<Real> weights_of(const PassFactors<Real>& factors) {
  return {factors.write_real, factors.write_imaginary * factors.read_imaginary};
}

}  // namespace tilefft::cpu_backend
