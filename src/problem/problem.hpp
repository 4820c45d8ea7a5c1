// A job with every default filled in and every argument checked. It knows no device.
#pragma once

#include "problem/axes.hpp"
#include "problem/layout.hpp"

namespace tilefft {

struct Problem {
  Layout input;
  Layout output;
  Kind kind = Kind::c2c;
  Direction direction = Direction::forward;
  /// In the order listed, so a real transform halves the last.
  std::vector<TransformAxis> axes;
  /// The norm's factor.
  double scale = 1;
  std::size_t scratch_limit = 0;
  /// Whether the two layouts may share their first element.
  bool allows_in_place = false;
  /// Whether they did when the job was described.
  bool in_place = false;

  bool is_double() const { return real_type_of(output.dtype) == DType::float64; }
};

/// The pointers may be null.
Problem make_problem(const View& input, const View& output, const Options& options);

/// Checks that these views can run the problem, and returns whether they are in place.
bool check_operands(const Problem& problem, const View& input, const View& output);

/// Checks that `bytes` at `scratch` are apart from both views.
void check_scratch_is_apart(const Problem& problem, const View& input, const View& output,
                            const void* scratch, std::size_t bytes);

const char* name_of(Kind kind);
const char* name_of(Direction direction);

}  // namespace tilefft
