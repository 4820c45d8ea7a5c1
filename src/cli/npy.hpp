// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <filesystem>

#include "tilefft/memory.hpp"

namespace tilefft::cli {

/// A packed array, in any order of axes, with the memory that holds it.
struct Array {
  Memory memory;
  View view;
};

/// The real or the complex type with the precision of `type`, which is one of the four working
/// types.
DType with_precision_of(DType type, bool complex);

/// Packed in C order, and uninitialised.
Array make_array(DType type, const Dims& shape, Device device = cpu());

/// Keeps Fortran order as strides. As in SciPy, booleans and integers become double and half
/// becomes float. With `as_complex`, real values gain a zero imaginary part.
Array read_npy(const std::filesystem::path& path, bool as_complex);

/// `array` is in C order, on the CPU.
void write_npy(const std::filesystem::path& path, const Array& array);

}  // namespace tilefft::cli
