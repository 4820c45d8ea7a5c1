// The arrays of one run. A problem has only their layouts.
#pragma once

#include "planner/pass.hpp"
#include "problem/problem.hpp"
#include "tilefft/plan.hpp"

namespace tilefft {

struct RunViews {
  const View& input;
  const View* second;
  const View& output;
};

struct BoundCallback {
  const Callback* body = nullptr;
  void* user = nullptr;
  /// Of its index.
  int rank = 0;
};

/// What the steps and the filter read and call.
struct StepArrays {
  std::array<const void*, Operand::count> operands{};
  BoundCallback load;
  BoundCallback store;

  StepArrays() = default;
  /// Those of `options`, which must describe `problem`.
  StepArrays(const Problem& problem, const Options& options);

  /// Checks that `array` has the layout of its operand.
  void bind(const Problem& problem, int operand, const View& array);

  /// Moves on by `count` elements along an axis of the job.
  void advance(const OperandArrays& layouts, int axis, std::int64_t count);
};

struct RunArrays : PerBuffer<char*> {
  StepArrays steps;

  RunArrays() = default;
  explicit RunArrays(const RunViews& views, const StepArrays& steps = {}, void* scratch = nullptr)
      : steps(steps) {
    (*this)[Buffer::input] = static_cast<char*>(views.input.data);
    (*this)[Buffer::output] = static_cast<char*>(views.output.data);
    (*this)[Buffer::scratch] = static_cast<char*>(scratch);
    if (views.second != nullptr) (*this)[Buffer::second] = static_cast<char*>(views.second->data);
  }
};

/// Checks that these arrays can run the problem, and returns whether they are in place.
bool check_run(const Problem& problem, Device device, const RunViews& views,
               const StepArrays& steps);

/// Checks that `scratch` has `needed` bytes, apart from every other array.
void check_scratch(const Problem& problem, const RunArrays& arrays, const Scratch& scratch,
                   std::size_t needed);

/// Whether the pointers are all aligned as `LineSide::paired` assumes.
bool is_paired(const Problem& problem, const RunArrays& arrays);

/// Scratch must start at a multiple of this.
inline constexpr std::size_t scratch_alignment = 16;

}  // namespace tilefft
