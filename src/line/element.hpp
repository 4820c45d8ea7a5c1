// What happens to single elements: how they are stored, and the steps on their way in or out.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "tilefft/tile/containers.hpp"

namespace tilefft {

/// How one real number, or each part of a complex one, is stored.
enum class Scalar { float32, float64, float16, bfloat16, int8, int16 };
inline constexpr int scalar_count = 6;

TILEFFT_INLINE constexpr int bytes_of(Scalar scalar) {
  if (scalar == Scalar::float32) return 4;
  if (scalar == Scalar::float64) return 8;
  return scalar == Scalar::int8 ? 1 : 2;
}

/// A pass walks several arrays in step, its operands, each with its own strides. A callback's index
/// is one too: a number with one bit field per axis, which strides can build like an address.
struct Operand {
  static constexpr int source = 0;
  static constexpr int sink = 1;
  static constexpr int filter = 2;
  /// The other input of a sum, or the trends that a four-step line subtracts.
  static constexpr int second = 3;
  /// Each side has an index, and then its arrays.
  static constexpr int arrays_per_side = 2;
  static constexpr int load_index = 4;
  static constexpr int store_index = load_index + 1 + arrays_per_side;
  /// The index at which a part of a four-step line starts.
  static constexpr int start = store_index + 1 + arrays_per_side;
  static constexpr int count = start + 1;
};

/// A DCT or DST, as the forward transform that does its work.
struct Trig {
  /// 0 for an FFT.
  int type = 0;
  bool sine = false;
  bool orthogonal = false;

  /// Types 2 and 3 are each other's inverse, and the others their own.
  TILEFFT_INLINE constexpr int inverse_type() const {
    return type == 2 || type == 3 ? 5 - type : type;
  }

  /// Of the FFT behind a transform of `count` reals.
  TILEFFT_INLINE constexpr tile::long_index fft_length(tile::long_index count) const {
    return type != 1 ? count : 2 * (sine ? count + 1 : count - 1);
  }
};

enum class Operation {
  scale,
  conjugate,
  multiply,
  magnitude,
  squared_magnitude,
  real_part,
  angle,
  sign,
  add_to_output,
  callback
};
inline constexpr int operation_count = 10;

struct ElementStep {
  Operation operation = Operation::scale;
  /// Whether the factor is real or, for a callback, the value.
  bool real = false;
  /// Of the array or the index. For a scale, which of the side's factors it is.
  int operand = 0;
  /// Whether the array's stride along the line is one element.
  bool contiguous = false;
};

inline constexpr int max_steps = 6;

/// Makes a side's true extents run-time values. Its kernel is compiled for a larger box, whose
/// other elements read as 0 and are not written. An index operand has a field for each bounded
/// axis.
struct Bounds {
  int count = 0;
  /// The field of the line's own axis, or -1.
  int along = -1;
  int operand = 0;
};

inline constexpr int max_bounds = 3;

/// The steps of one side.
struct Chain {
  tile::list<ElementStep, max_steps> steps{};
  /// Cleared by a callback that does its own addressing.
  bool touches_memory = true;
  /// Of the callback's index, and 0 without a callback.
  int rank = 0;
  /// Whether the values are real after the last step.
  bool ends_real = false;
  /// What is fitted and subtracted before the steps: 1 for a level, and 2 for a slope as well.
  int trend_terms = 0;
  /// Never beside a callback or a trend.
  Bounds bounds{};
};

}  // namespace tilefft
