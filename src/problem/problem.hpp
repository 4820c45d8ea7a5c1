// A job with every default filled in and every argument checked. It has layouts alone: no address,
// and no device.
#pragma once

#include "problem/axes.hpp"
#include "problem/fusion.hpp"

namespace tilefft {

struct Problem {
  Layout input;
  Layout output;
  std::optional<Layout> second;
  /// With a filter, R2C stands for a real convolution.
  Kind kind = Kind::c2c;
  /// The type of the arithmetic, whatever the arrays hold.
  Scalar compute = Scalar::float32;
  Direction direction = Direction::forward;
  Trig trig;
  Effort effort = Effort::automatic;
  int workers = 1;
  /// In the order listed, so a real transform halves the last.
  std::vector<TransformAxis> axes;
  /// The batch axes that are summed, and the output's shape before that.
  Dims reduced;
  Dims result_shape;
  Reduction reduction = Reduction::sum;
  /// The norm's factor.
  double scale = 1;
  Norm norm = Norm::backward;
  SideSteps load;
  SideSteps store;
  /// Its chain, if the job sums.
  StepsAroundSum around_sum;
  OperandArrays operands;
  /// Set only for a device that `can_finish` it. The output is then what the frames would be.
  Finish finish;
  FinishNumbers finish_numbers;
  std::size_t scratch_limit = 0;
  /// The layouts are `parts_of` the views that the job runs on.
  bool by_parts = false;
  /// Whether the two layouts may share their first element.
  bool allows_in_place = false;
  /// Whether they did when the job was described.
  bool in_place = false;

  bool has_filter() const { return operands[Operand::filter].name != nullptr; }
  bool has_blocks() const { return axes[0].taps > 0; }
  bool halves() const { return kind == Kind::r2c || kind == Kind::c2r; }
  int complex_bytes() const { return 2 * bytes_of(compute); }
  bool is_trig() const { return trig.type != 0; }
  bool is_batch(std::int64_t axis) const {
    return std::none_of(axes.begin(), axes.end(),
                        [&](const TransformAxis& other) { return other.axis == axis; });
  }
  /// A second input counts, as a sum of one product.
  bool sums() const { return !reduced.empty() || second; }
  /// In each sum.
  std::int64_t term_count() const;
};

/// The pointers may be null.
Problem make_problem(const View& input, const View& output, const Options& options,
                     const View* second = nullptr);

const char* name_of(Kind kind);
const char* name_of(Direction direction);

}  // namespace tilefft
