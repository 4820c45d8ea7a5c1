// Everything about a job that its two views do not say.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tilefft/steps.hpp"

namespace tilefft {

enum class Kind {
  c2c,  ///< the whole spectrum, of complex or real input
  r2c,  ///< real input; the last axis listed is halved
  c2r,  ///< real output, from such a half spectrum
  dct,  ///< real to real along every axis listed, as in scipy.fft
  dst
};

enum class Direction { forward, inverse };

/// Where the factor 1 / N goes: on the inverse, as its root on both, or on the forward transform.
enum class Norm { backward, ortho, forward };

enum class Reduction { sum, mean };

/// How hard a GPU plan works to find its kernels. The choice can change the rounding.
enum class Effort {
  /// For a `Plan`: `quick` if the job is small, unless its lengths are powers of two, and otherwise
  /// `compile`. For the one-call functions: `shared`.
  automatic,
  /// Kernels that take the length at run time, and so are compiled once for all lengths.
  quick,
  /// Kernels compiled for the job, as a cost model picks them.
  compile,
  /// Times the model's best few on buffers of its own, and remembers the winners on disk.
  measure,
  /// For data whose length changes from call to call. Only round lengths and very large jobs get
  /// their own kernels, and those take the extent of a pad or a crop at run time.
  shared
};

/// As a `scratch_limit`: 64 MiB, or 512 MiB if a GPU splits the lines, where small chunks cost
/// more.
inline constexpr std::size_t automatic_scratch = ~std::size_t{0};

/// The results `start`, `start + 1`, ... before `stop`, modulo the transform's length.
struct Crop {
  std::int64_t start = 0;
  std::int64_t stop = 0;

  bool operator==(const Crop&) const = default;
};

/// `size`, `offset` and `crop` are empty, or have one entry for each of `axes`.
struct Options {
  /// In any order; negative ones count from the end. Empty means the last `size.size()` axes, or
  /// all of them without a `size`. Those of `reduce` do not count.
  Dims axes{};
  /// The logical lengths; -1 or no entry means the input's. The halved axis of C2R, whose input
  /// does not settle it, defaults to the length of an uncropped output.
  Dims size{};
  /// The index at which the input starts. The rest is zero, and what does not fit is dropped.
  Dims offset{};
  std::vector<Crop> crop{};
  /// Whether a window that wraps is stored with index 0 first, rather than ascending.
  bool fft_order = false;
  Norm norm = Norm::backward;
  std::vector<Step> load{};
  std::vector<Step> store{};
  /// Multiplies the spectrum, and the inverse follows: a circular convolution at length `size`,
  /// which `crop` then cuts. It is real or complex, and broadcasts to the spectrum's shape, which
  /// is halved if the input and the output are both real. It must outlive the plan's runs.
  std::optional<View> filter{};
  /// For a `Plan`, defaults to inverse for C2R and forward otherwise.
  std::optional<Direction> direction{};
  /// For a `Plan`, defaults to what the element types suggest: real to complex is R2C.
  std::optional<Kind> kind{};
  /// The batch runs in chunks that keep scratch under this many bytes, or under what one batch
  /// item needs if that is more.
  std::size_t scratch_limit = automatic_scratch;
  /// Batch axes to sum or average over, after the store steps. The output has length 1 on them.
  Dims reduce{};
  Reduction reduction = Reduction::sum;
  Effort effort = Effort::automatic;
  /// Of a DCT or DST: 1 to 4. The inverse direction is the inverse of that type.
  int type = 2;
  /// Scales the ends so that the matrix is orthogonal, up to the norm. By default, for `ortho`.
  std::optional<bool> orthogonalize{};
  /// The most threads that the CPU uses, and never more than the planning thread's affinity allows.
  /// -1 is all of those, and -2 all but one.
  int workers = 1;
  /// For a `Plan` made with null pointers: it will run with its output on its input.
  bool in_place = false;
  /// With a `filter` that is the spectrum of a kernel of at most so many taps on each of up to
  /// three axes, and at most `size` / 2 + 1. The convolution is then linear, and takes an input of
  /// any length in overlapping blocks of `size` (overlap-save). `crop` cuts its n + `taps` - 1
  /// results.
  Dims taps{};

  bool operator==(const Options&) const = default;
};

}  // namespace tilefft
