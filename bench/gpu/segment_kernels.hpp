// The kernels that a cuFFT user writes around the library to average spectra. They run on the
// default stream. `segments` has two axes, and each segment starts at a multiple of 16 bytes.
#pragma once

#include "tilefft/view.hpp"

namespace tilefft::bench {

/// Of float32 segments.
void segment_means(const View& segments, void* means);

/// Packs the segments, less their `means` if there are any, and times the window.
void frame(const View& segments, const void* means, const void* window, void* packed);

/// The mean of each column of packed `rows`: of their powers if they are complex.
void mean_power(const View& rows, const View& mean);

}  // namespace tilefft::bench
