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

/// A pass walks several arrays in step, each in a lane with its own strides. A callback's index is
/// a lane too: a number with one bit field per axis, which strides can build like an address.
struct Lane {
  static constexpr int source = 0;
  static constexpr int sink = 1;
  static constexpr int filter = 2;
  /// Each side has an index, and then its arrays.
  static constexpr int arrays_per_side = 2;
  static constexpr int load_index = 3;
  static constexpr int store_index = load_index + 1 + arrays_per_side;
  static constexpr int count = store_index + 1 + arrays_per_side;
};

enum class Operation {
  scale,
  conjugate,
  multiply,
  magnitude,
  squared_magnitude,
  add_to_output,
  callback
};
inline constexpr int operation_count = 7;

struct ElementStep {
  Operation operation = Operation::scale;
  /// Whether the factor is real or, for a callback, the value.
  bool real = false;
  /// Of the array or the index.
  int lane = 0;
};

inline constexpr int max_steps = 6;

/// The steps of one side.
struct Chain {
  tile::list<ElementStep, max_steps> steps;
  /// Cleared by a callback that does its own addressing.
  bool touches_memory = true;
  /// Of the callback's index, and 0 without a callback.
  int rank = 0;
};

}  // namespace tilefft
