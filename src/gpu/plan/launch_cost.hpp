// Estimates the time of whole launches, to weigh a relay against its passes one by one.
//
// kernel_cost.hpp only has to rank the kernels of one pass. Here passes that wait for different
// things share a multiprocessor, so their demands are added up before the busiest is found. The
// constants are fitted to 300 launches on an H100 and 400 on an H200.
#pragma once

#include "gpu/plan/kernel_search.hpp"

namespace tilefft {

/// What the blocks of a launch ask of the multiprocessors, in cycles of one.
struct Demand {
  /// On an H100, if all of it went through memory.
  double memory = 0;
  double cache = 0;
  double issue = 0;
  /// The lives of the blocks, over the number that run at once.
  double lives = 0;
  /// Of each block's thread, and of the code of all the passes.
  double instructions = 0;
  double code = 0;

  Demand& operator+=(const Demand& other);
};

/// Of a pass in a launch of its own.
Demand demand_of(const Pass& pass, const Candidate& kernel);

/// Of a pass in a relay, where `blocks` blocks of `threads` share a multiprocessor.
Demand relayed_demand_of(const Pass& pass, const Candidate& kernel, int threads, int blocks);

/// The time of a pass on the whole GPU, in cycles.
double cycles_alone(const Demand& demand, const Hardware::Size& size);

/// How a relay loads the memory system.
struct RelayTraffic {
  /// The part of L2 that what it hands on takes.
  double filled = 0.25;
  /// The part of its bytes that its first pass reads and its last writes.
  double outer = 0.5;
};

double cycles_relayed(const Demand& demand, const Hardware::Size& size, RelayTraffic traffic);

/// By what factor a relay must win, since the model is rough. Where memory is faster than an H100's
/// there is little to win, and it flatters relays, most of all those of three passes.
double doubt(std::size_t passes, const Hardware::Size& size);

}  // namespace tilefft
