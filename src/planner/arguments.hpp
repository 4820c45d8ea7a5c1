// Fills in the run-time arguments of a launch.
#pragma once

#include <algorithm>

#include "planner/schedule.hpp"

namespace tilefft {

template <class Real, int Lanes, int Axes>
void fill_arguments(const Problem& problem, const Launch& launch,
                    BasicArguments<Real, Lanes, Axes>& arguments) {
  const Pass& pass = launch.pass;
  const auto copy = [](const Offsets& from, BasicOffsets<Lanes>& to) {
    std::copy_n(from.at, Lanes, to.at);
  };
  for (int lane = narrow_lanes; lane < Lanes; ++lane) {
    arguments.bases[lane] = static_cast<char*>(const_cast<void*>(problem.lanes[lane].data));
  }
  arguments.bases[Lane::source] = launch.source;
  arguments.bases[Lane::sink] = launch.sink;
  arguments.factors = {static_cast<Real>(pass.factors.read_imaginary),
                       static_cast<Real>(pass.factors.write_real),
                       static_cast<Real>(pass.factors.write_imaginary)};
  for (std::size_t i = 0; i < pass.slots.size(); ++i)
    copy(pass.slots[i].stride, arguments.strides[i]);
  arguments.batch.count = pass.batch.count;
  copy(launch.origin, arguments.batch.origin);
  arguments.batch.axes.size = pass.batch.axes.size;
  for (int i = 0; i < pass.batch.axes.size; ++i) {
    arguments.batch.axes[i].length = pass.batch.axes[i].length;
    copy(pass.batch.axes[i].stride, arguments.batch.axes[i].stride);
  }
}

template <class Real>
ChainArguments<Real> chain_arguments(const SideSteps& side) {
  ChainArguments<Real> arguments{};
  for (int i = 0; i < max_steps; ++i) {
    arguments.factors[i] = {static_cast<Real>(side.factors[i].real()),
                            static_cast<Real>(side.factors[i].imag())};
  }
  arguments.user = side.callback ? side.callback->user : nullptr;
  std::copy(side.index_bits.begin(), side.index_bits.end(), arguments.index_bits);
  return arguments;
}

template <class Real>
WideArguments<Real> wide_arguments(const Problem& problem, const Launch& launch) {
  WideArguments<Real> arguments{
      {}, chain_arguments<Real>(problem.load), chain_arguments<Real>(problem.store)};
  fill_arguments(problem, launch, arguments);
  return arguments;
}

/// Calls `use(address)` with the arguments of a GPU kernel. `table` is its twiddles.
template <class Real, class Use>
void with_arguments(const Problem& problem, const Launch& launch, bool wide, const void* table,
                    const Use& use) {
  const auto finish = [&](auto& arguments) {
    arguments.table = static_cast<const tile::complex<Real>*>(table);
    use(&arguments);
  };
  if (wide) {
    WideArguments<Real> arguments = wide_arguments<Real>(problem, launch);
    finish(arguments);
  } else {
    NarrowArguments<Real> arguments{};
    fill_arguments(problem, launch, arguments);
    finish(arguments);
  }
}

}  // namespace tilefft
