#include "distributed/fence.hpp"

#include <atomic>

namespace tilefft::distributed {

Fence::Fence(const Ranks& ranks, Device device, bool is_mapped) : ranks_(ranks) {
  if (device == cpu()) return;
  const bool shares = is_mapped && ranks.has_neighbours();
  std::array<IpcHandle, 2> handles{};
  ranks.together([&] {
    peers_ = backend_of(device).peers();
    left_ = peers_->make_event(false);
    for (int phase = 0; phase < 2 && shares; ++phase) {
      own_[phase] = peers_->make_event(true);
      handles[phase] = peers_->export_event(own_[phase]);
    }
  });
  const auto all = ranks.gather(handles);
  ranks.together([&] {
    for (int rank = 0; rank < ranks.size() && shares; ++rank) {
      if (!ranks.is_neighbour(rank)) continue;
      neighbours_.push_back(
          {peers_->import_event(all[rank][0]), peers_->import_event(all[rank][1])});
    }
  });
}

void Fence::enter(Stream stream) const {
  if (left_) peers_->wait_for(left_, stream);
}

void Fence::leave(Stream stream) const {
  if (left_) peers_->record(left_, stream);
}

void Fence::cross(Stream stream, Outcome& outcome, const Facts& facts) {
  if (own_[phase_]) outcome.attempt([&] { peers_->record(own_[phase_], stream); });
  std::atomic_thread_fence(std::memory_order_seq_cst);
  ranks_.agree(outcome, facts);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  outcome.attempt([&] {
    for (const Events& events : neighbours_) peers_->wait_for(events[phase_], stream);
  });
  phase_ = 1 - phase_;
}

}  // namespace tilefft::distributed
