// What goes with a transform, as in scipy.fft: fast lengths, the frequency of each bin, and shifts.
#pragma once

#include <cstdint>
#include <vector>

#include "tilefft/view.hpp"

namespace tilefft {

/// The least length from `target` up with no prime factor over 11, or if `real` over 5.
TILEFFT_API std::int64_t next_fast_len(std::int64_t target, bool real = false);
/// The greatest such length that is no more than `target`.
TILEFFT_API std::int64_t prev_fast_len(std::int64_t target, bool real = false);

/// The frequency of each result of `fft`, for `n` samples that are `spacing` apart.
TILEFFT_API std::vector<double> fftfreq(std::int64_t n, double spacing = 1);
/// The same for the n / 2 + 1 results of `rfft`.
TILEFFT_API std::vector<double> rfftfreq(std::int64_t n, double spacing = 1);

/// Moves index 0 to the middle of `axes`, by default all. The views have one shape, type and
/// device, and may be the same. `steps::fftshift` does this inside a transform, with no copy.
TILEFFT_API void fftshift(const View& input, const View& output, const Dims& axes = {},
                          Stream stream = nullptr);
/// Undoes `fftshift`, which for an odd length is not its own inverse.
TILEFFT_API void ifftshift(const View& input, const View& output, const Dims& axes = {},
                           Stream stream = nullptr);

}  // namespace tilefft
