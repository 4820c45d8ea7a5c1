// Orders the work of ranks that store into each other's memory.
//
// On GPUs, each rank records an event, the hosts meet, and each stream waits for its neighbours'
// events. So the fence makes no host wait for a GPU, and no kernel spins, which would stall ranks
// that share one.
#pragma once

#include "api/devices.hpp"
#include "distributed/ranks.hpp"

namespace tilefft::distributed {

class Fence {
 public:
  /// Collective.
  Fence(const Ranks& ranks, Device device, bool is_mapped);

  /// Puts `stream` after the group's last run, which may have used the workspace on another.
  void enter(Stream stream) const;
  void leave(Stream stream) const;

  /// What follows on any rank comes after what came before on its neighbours. It also agrees.
  void cross(Stream stream, Outcome& outcome, const Facts& facts = {});

 private:
  /// They alternate: a rank may record the next before a neighbour has waited for the last.
  using Events = std::array<Event, 2>;

  const Ranks& ranks_;
  const Peers* peers_ = nullptr;
  Event left_;
  Events own_;
  std::vector<Events> neighbours_;
  int phase_ = 0;
};

}  // namespace tilefft::distributed
