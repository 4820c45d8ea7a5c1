// Copies between views, for the few places that cannot work on data where it lies.
#pragma once

#include "tilefft/memory.hpp"

namespace tilefft {

/// A packed array, with the memory that holds it until the work on `stream` is done.
struct Temporary {
  Temporary(DType type, const Dims& shape, Device device, Stream stream);

  Memory memory;
  View view;
};

/// `count` elements of an axis, from `first` on.
View slice(View view, int axis, std::int64_t first, std::int64_t count);

/// With one more axis, as its last.
View with_axis(View view, std::int64_t length, std::int64_t stride);

/// With axes of length 1 ahead of its own, if it has fewer.
View with_rank(View view, int rank);

/// The views have one shape and any strides, and `to` holds floats or doubles unless it has the
/// type and device of `from`. It waits for `stream` if it must go through the host: between two
/// devices, or between a GPU's two precisions.
void copy_values(const View& from, const View& to, Stream stream);

}  // namespace tilefft
