// The kernels that the harness needs, and those that a cuFFT user writes around the library.
// All run on the default stream.
#pragma once

#include <vector>

#include "tilefft/view.hpp"

namespace tilefft::bench {

/// Copies between aligned buffers. cudaMemcpy is as fast at best, and on some buffers 17% slower.
void copy_bytes(void* to, const void* from, std::size_t bytes);

/// Keeps the stream busy, and memory idle.
void stall(int milliseconds);

/// Fills a packed view with values from -1 to 1.
void fill_random(const View& view);

/// The relative L2 distance of `a` from `b`. They have the same shape and type, and any strides.
double device_distance(const View& a, const View& b);

/// Packs the elements of `from` into `to`, in C order.
void gather(const View& from, void* to);

/// Copies between packed arrays of rank 4 at most, cropping or padding with zeros at the ends.
void resize(const View& from, const View& to);

/// Multiplies each item of packed complex64 `spectra` by `filter`, and by `scale`.
void multiply(const View& spectra, const View& filter, float scale);

/// Turns each of `count` packed matrices of complex values, through shared memory.
void transpose(const void* from, void* to, DType type, std::int64_t count, std::int64_t rows,
               std::int64_t columns);

}  // namespace tilefft::bench
