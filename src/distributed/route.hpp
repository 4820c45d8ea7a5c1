// Chooses where each axis is transformed, and how the array is tiled on the way.
//
// An axis is transformed where no box cuts it. The route that sends and moves the least wins, which
// puts a pad after the exchanges and a crop before them. Every rank finds the same one. A filter
// is applied wherever the last axes are transformed, so its spectrum is never exchanged.
#pragma once

#include "distributed/job.hpp"

namespace tilefft::distributed {

/// A local transform, of no axes if it only copies. An exchange lies between one and the next.
struct Stage {
  /// Bit i stands for entry i of the job's axes.
  unsigned axes = 0;
  DType from = DType::complex64;
  DType to = DType::complex64;
  Tiling before;
  Tiling after;
  /// A filter's route goes there, multiplies between two transforms of the same axes, and comes
  /// back.
  enum class Way { there, middle, back } way = Way::there;
};

/// The first stage has the input's boxes and the last the output's. One stage alone is in place.
using Route = std::vector<Stage>;

Route choose_route(const Job& job);

/// Whether the last exchange goes straight into the output, and the last stage has nothing to do.
/// That must not be where it comes from.
bool ends_with_exchange(const Job& job, const Route& route);

/// With the spectrum's box, if the route has a filter.
Placement placement_on(const Job& job, const Route& route, int rank);

/// Of stage `index`, with the steps that fall to it. The first has the load steps, and the last the
/// store steps.
tilefft::Options options_of(const Job& job, const Route& route, std::size_t index);

/// By one rank to the others, in the exchange between two stages.
std::int64_t bytes_sent(const Stage& from, const Stage& to, int rank);

std::string describe(const Job& job, const Route& route);

}  // namespace tilefft::distributed
