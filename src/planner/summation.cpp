#include "planner/summation.hpp"

#include <bit>
#include <cstdlib>

namespace tilefft {
namespace {

bool is_quadratic(const Problem& problem) {
  const auto& steps = problem.around_sum.before_sum.steps;
  if (problem.second) return steps.size == 0;
  return steps.size == 1 && steps[0].operation == Operation::squared_magnitude;
}

/// Twins go through the load steps as one value, and through the store steps as if in one place.
/// They must be summed anyway, since each one's rounding error and NaNs leak into the other.
bool allows_twins(const Problem& problem) {
  const auto treats_both_alike = [&](const ElementStep& step) {
    return step.real && is_constant_product(step, problem.operands, problem.reduced);
  };
  const auto has_no_place = [](const ElementStep& step) {
    return step.operation != Operation::multiply && step.operation != Operation::callback &&
           step.operation != Operation::angle && step.operation != Operation::sign;
  };
  const auto& load = problem.load.chain.steps;
  const auto& store = problem.around_sum.before_sum.steps;
  if (is_complex(problem.input.dtype) || problem.reduced.empty() ||
      !std::all_of(load.begin(), load.end(), treats_both_alike)) {
    return false;
  }
  return is_quadratic(problem) || (problem.kind == Kind::r2c && !problem.second &&
                                   std::all_of(store.begin(), store.end(), has_no_place));
}

}  // namespace

Summation summation(const Problem& problem, const LineSide& term, bool may_twin,
                    const Batch& terms) {
  return {.used = true,
          .crossed = problem.second.has_value(),
          .quadratic = is_quadratic(problem),
          .normed = is_quadratic(problem) && problem.scale != 1,
          .twins = may_twin && allows_twins(problem),
          .scattered = terms.axes.size > 1,
          .term = term};
}

void set_sum_factors(const Problem& problem, Pass& pass) {
  const Summation& sum = pass.sum();
  PassFactors<double>& each = pass.factors;
  PassFactors<double>& all = pass.sum_factors;
  if (problem.reduction == Reduction::mean) {
    const auto terms = static_cast<std::uint64_t>(problem.term_count());
    pass.shrink = 1 / static_cast<double>(std::bit_ceil(terms));
    all.write_real = all.write_imaginary = 1 / (static_cast<double>(terms) * pass.shrink);
  }
  if (sum.quadratic) {
    const double left = sum.normed ? 1 : each.write_real * each.write_real;
    all.write_real *= left;
    all.write_imaginary *= std::copysign(left, each.write_imaginary);
  }
  if (!sum.twins) return;
  // Bins k and N - k together give twice what is wanted.
  PassFactors<double>& doubled = sum.quadratic ? all : each;
  doubled.write_real /= 2;
  doubled.write_imaginary /= 2;
}

long_index side_by_side_items(const Pass& pass) {
  const long_index term_stride = std::abs(pass.terms.axes[0].stride[Operand::source]);
  long_index items = 1;
  for (const BatchAxis& axis : pass.batch.axes) {
    if (term_stride != 0 && std::abs(axis.stride[Operand::source]) >= term_stride) break;
    items *= axis.length;
  }
  return items;
}

}  // namespace tilefft
