// Chooses the lengths that a convolution by FFTs runs at: one transform, or blocks (overlap-save).
// Blocks stay on chip and keep the kernel's spectrum short, but transform their overlap twice.
#pragma once

#include "tilefft/options.hpp"

namespace tilefft {

/// Fills in `size` and `taps` of a linear convolution whose kind, axes, crop and steps are set. It
/// may also settle an `effort` of `shared`.
void choose_sizes(const View& signal, const Dims& kernel_shape, Options& job);

}  // namespace tilefft
