#include "planner/summation.hpp"

#include <bit>
#include <cstdlib>

#include "line/tables/factorize.hpp"

namespace tilefft {
namespace {

bool is_quadratic(const Problem& problem) {
  const auto& steps = problem.split_store.before_sum.steps;
  if (problem.second) return steps.size == 0;
  return steps.size == 1 && steps[0].operation == Operation::squared_magnitude;
}

/// Twins go through the load steps as one value, and through the store steps as if in one place.
/// They must be summed anyway, since each one's rounding error and NaNs leak into the other.
bool allows_twins(const Problem& problem) {
  const auto treats_both_alike = [&](const ElementStep& step) {
    return step.real && is_constant_product(step, problem.lanes, problem.reduced);
  };
  const auto has_no_place = [](const ElementStep& step) {
    return step.operation != Operation::multiply && step.operation != Operation::callback &&
           step.operation != Operation::angle;
  };
  const auto& load = problem.load.chain.steps;
  const auto& store = problem.split_store.before_sum.steps;
  if (is_complex(problem.input.dtype) || problem.reduced.empty() ||
      !std::all_of(load.begin(), load.end(), treats_both_alike)) {
    return false;
  }
  return is_quadratic(problem) || (problem.kind == Kind::r2c && !problem.second &&
                                   std::all_of(store.begin(), store.end(), has_no_place));
}

long_index divided_up(long_index count, long_index size) { return (count + size - 1) / size; }

}  // namespace

bool can_sum(const Problem& problem, const LineForm& form, const Hardware* hardware) {
  if (form.filtered || form.real_result || problem.is_trig()) return false;
  if (hardware == nullptr) return true;
  if (!has_butterflies(form.length)) return false;
  // A block holds whole spectra and their sums in registers, and a quarter must be left to work in.
  const long_index real_bytes = form.length * (problem.is_double ? 8 : 4);
  const int reals = (problem.second ? 4 : 2) + (problem.split_store.before_sum.ends_real ? 1 : 2);
  return 2 * real_bytes <= hardware->block_shared_bytes &&
         reals * real_bytes <= Hardware::registers * 3;
}

LineForm summing(const Problem& problem, LineForm form, bool reads_input,
                 const Hardware* hardware) {
  form.sum = {true,
              problem.second.has_value(),
              is_quadratic(problem),
              is_quadratic(problem) && problem.scale != 1,
              false,
              false,
              form.sink};
  if (hardware == nullptr) return form;
  form.source.packing = form.sink.packing = form.sum.term.packing = Packing::plain;
  form.sum.twins = reads_input && allows_twins(problem);
  return form;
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
  const long_index term_stride = std::abs(pass.terms.axes[0].stride[Lane::source]);
  long_index items = 1;
  for (const BatchAxis& axis : pass.batch.axes) {
    if (term_stride != 0 && std::abs(axis.stride[Lane::source]) >= term_stride) break;
    items *= axis.length;
  }
  return items;
}

LaunchGrid grid_of(const Pass& pass, const PassKernel& kernel, int multiprocessors) {
  if (kernel.lines[0].form.fits_trend) return {pass.batch.count};
  if (!kernel.sums()) return {divided_up(pass.batch.count, kernel.items) * kernel.cluster};
  const LineKernel& line = kernel.lines[0];
  const long_index items = pass.batch.count;
  const long_index resident = long_index{multiprocessors} * kernel.resident_blocks * kernel.items;
  const long_index turns = divided_up(pass.terms.count, pass.sum().twins ? 2 : 1);
  LaunchGrid grid;
  grid.parts = std::clamp<long_index>(resident / items, 1, turns);
  // Items that fill over a third of the GPU would leave much of it idle; smaller parts even it out.
  if (grid.parts < 3 && items < 2 * resident)
    grid.parts =
        std::clamp<long_index>(std::min(4 * resident / items, turns / 8), grid.parts, turns);
  grid.blocks = divided_up(items * grid.parts, kernel.items);
  grid.partial_bytes = grid.blocks * kernel.items * line.fft.length() * kernel.complex_bytes() /
                       (pass.sum().term.chain.ends_real ? 2 : 1);

  // A warp should read at least a 32-byte sector of each stream.
  const unsigned most = total_threads / std::max(8 / line.interleaved_sums(), 1);
  const auto wanted = static_cast<unsigned>(divided_up(grid.parts, 4));
  grid.adders = static_cast<int>(std::bit_floor(std::min(wanted, most)));
  grid.total_blocks =
      divided_up(items * pass.sink_side().window.count(), total_threads / grid.adders);
  return grid;
}

}  // namespace tilefft
