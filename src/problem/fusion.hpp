// Checks the steps and the filter of a job, and gives each array that they read an operand.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "line/arguments.hpp"
#include "problem/layout.hpp"
#include "tilefft/steps.hpp"

namespace tilefft {

/// What runs in one of the operands past the source and the sink.
struct OperandArray {
  /// The argument that an error blames. Null for an operand that is not in use.
  const char* name = nullptr;
  /// Empty for an index.
  Layout layout;
  /// In bytes, for each axis of the job; 0 where it broadcasts.
  Dims strides;
};

using OperandArrays = std::array<OperandArray, Operand::count>;

struct SideSteps {
  Chain chain;
  /// For each step.
  std::array<std::complex<double>, max_steps> factors{};
  /// Of the callback's index, with a field for each axis, or else for each of `bounded_axes`.
  IndexFields index{};
  Dims bounded_axes{};
  /// Set if it has a callback, to its source for a GPU.
  std::optional<std::string> callback;

  bool reads_output() const;
};

/// What an array of a step or a filter must agree with.
struct ArrayContext {
  Scalar compute = Scalar::float32;
  Device device;
};

/// `shape` is the view's, and `real` says whether the values start out real.
SideSteps resolve_steps(const std::vector<Step>& steps, bool is_load, const Dims& shape, bool real,
                        const ArrayContext& context, OperandArrays& operands);

/// Whether any step turns the values real.
bool turns_real(const std::vector<Step>& steps);

/// The store steps of a job that sums over the axes `reduced`, in two parts. Those that commute
/// with the sum, from the last one back, run only once.
struct StepsAroundSum {
  Chain before_sum;
  Chain after_sum;
};
StepsAroundSum split_at_sum(const Chain& store, const OperandArrays& operands, const Dims& reduced);

/// Whether a step is a product with a factor that is the same all along the axes `reduced`.
bool is_constant_product(const ElementStep& step, const OperandArrays& operands,
                         const Dims& reduced);

OperandArray broadcast_array(const View& array, const char* name, const Dims& shape,
                             const ArrayContext& context);

}  // namespace tilefft
