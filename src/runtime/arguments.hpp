// Fills in the run-time arguments of a launch.
#pragma once

#include <algorithm>

#include "planner/summation.hpp"
#include "runtime/launch.hpp"

namespace tilefft {

template <class Real>
PassFactors<Real> narrowed(const PassFactors<double>& factors) {
  return {static_cast<Real>(factors.read_imaginary), static_cast<Real>(factors.write_real),
          static_cast<Real>(factors.write_imaginary)};
}

template <class Real, int Operands, int Axes>
void fill_arguments(const Launch& launch, BasicArguments<Real, Operands, Axes>& arguments) {
  const Pass& pass = launch.pass;
  const auto copy = [](const Offsets& from, BasicOffsets<Operands>& to) {
    std::copy_n(from.at, Operands, to.at);
  };
  for (int operand = narrow_operands; operand < Operands; ++operand) {
    arguments.bases[operand] =
        static_cast<char*>(const_cast<void*>(launch.steps.operands[operand]));
  }
  arguments.bases[Operand::source] = launch.source;
  arguments.bases[Operand::sink] = launch.sink;
  if constexpr (Operands > narrow_operands) {
    arguments.bases[Operand::second] = launch.second;
    if (pass.filters_by_chirp()) arguments.bases[Operand::filter] = launch.chirp;
  }
  arguments.factors = narrowed<Real>(pass.factors);
  arguments.backwards = launch.backwards;
  for (std::size_t i = 0; i < pass.slots.size(); ++i)
    copy(pass.slots[i].stride, arguments.strides[i]);
  arguments.batch.count = pass.batch.count;
  copy(launch.origin.plus(1, pass.batch.origin), arguments.batch.origin);
  arguments.batch.axes.size = pass.batch.axes.size;
  for (int i = 0; i < pass.batch.axes.size; ++i) {
    arguments.batch.axes[i].length = pass.batch.axes[i].length;
    copy(pass.batch.axes[i].stride, arguments.batch.axes[i].stride);
  }
}

template <class Real>
ChainArguments<Real> chain_arguments(const SideSteps& side, const IndexFields& index, void* user) {
  ChainArguments<Real> arguments{};
  for (int i = 0; i < max_steps; ++i) {
    arguments.factors[i] = {static_cast<Real>(side.factors[i].real()),
                            static_cast<Real>(side.factors[i].imag())};
  }
  arguments.user = user;
  arguments.index = index;
  return arguments;
}

template <class Real>
WideArguments<Real> wide_arguments(const Problem& problem, const Launch& launch) {
  WideArguments<Real> arguments{
      {},
      chain_arguments<Real>(problem.load, launch.pass.load_index, launch.steps.load.user),
      chain_arguments<Real>(problem.store, launch.pass.store_index, launch.steps.store.user)};
  fill_arguments(launch, arguments);
  return arguments;
}

template <class Real>
SumArguments<Real> sum_arguments(const Problem& problem, const Launch& launch, long_index parts = 1,
                                 int adders = 1) {
  return {wide_arguments<Real>(problem, launch),
          launch.pass.terms,
          static_cast<Real>(launch.pass.shrink),
          narrowed<Real>(launch.pass.sum_factors),
          launch.first,
          launch.last,
          launch.carried,
          parts,
          side_by_side_items(launch.pass),
          launch.spare,
          adders};
}

}  // namespace tilefft
