// A convolution as the sum that defines it.
#pragma once

#include "line/direct_sum.hpp"
#include "tilefft/convolution.hpp"

namespace tilefft {

/// `axes` are convolved, and `starts` has the first index of the full result that each keeps. The
/// views have one type. With `correlate`, the kernel is reversed and conjugated.
DirectSum describe_direct_sum(const View& signal, const View& kernel, const View& output,
                              const Dims& axes, const Dims& starts, bool correlate);

}  // namespace tilefft
