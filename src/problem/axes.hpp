// Resolves the options that speak of axes into one record per transformed axis.
#pragma once

#include <vector>

#include "line/arc.hpp"
#include "tilefft/options.hpp"

namespace tilefft {

struct TransformAxis {
  /// Its place in the views.
  int axis = 0;
  /// The logical length, which for a real transform is that of the real side.
  std::int64_t length = 0;
  Arc input;
  Arc output;
  /// If it is cut into blocks of `length`, which overlap by one less than this. The arcs are then
  /// those of the whole linear convolution.
  std::int64_t taps = 0;
};

inline bool is_listed(const Dims& axes, std::int64_t axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

/// The axes that `options` name or imply, from 0 up.
Dims listed_axes(int rank, const Options& options);

/// In the order listed, so a real transform halves the last. `output_shape`, if it is known,
/// settles whether the length of a C2R is odd.
std::vector<TransformAxis> resolve_axes(const Dims& input_shape, const Dims* output_shape,
                                        const Options& options, Kind kind);

/// Whether a job on an array of that rank could have `taps`.
bool can_take_blocks(const Options& options, int rank);

/// Before any reduce.
Dims result_shape(Dims input_shape, const std::vector<TransformAxis>& axes);

/// The axes of `options.reduce`, from 0 up.
Dims reduced_axes(const Dims& input_shape, const Options& options);

Dims reduced_shape(Dims shape, const Dims& reduced);

}  // namespace tilefft
