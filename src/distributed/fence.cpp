#include "distributed/fence.hpp"

#include <atomic>

namespace tilefft::distributed {

Fence::Fence(const Ranks& ranks, Device device, bool is_mapped) : ranks_(ranks), device_(device) {
  if (device == cpu()) return;
  const bool shares = is_mapped && ranks.has_neighbours();
  std::array<cuda_backend::IpcHandle, 2> handles{};
  ranks.together([&] {
    left_ = cuda_backend::make_event(device.index, false);
    for (int phase = 0; phase < 2 && shares; ++phase) {
      own_[phase] = cuda_backend::make_event(device.index, true);
      handles[phase] = cuda_backend::export_event(device.index, own_[phase]);
    }
  });
  const auto all = ranks.gather(handles);
  ranks.together([&] {
    for (int rank = 0; rank < ranks.size() && shares; ++rank) {
      if (!ranks.is_neighbour(rank)) continue;
      neighbours_.push_back({cuda_backend::import_event(device.index, all[rank][0]),
                             cuda_backend::import_event(device.index, all[rank][1])});
    }
  });
}

void Fence::enter(Stream stream) const {
  if (left_) cuda_backend::wait_for(device_.index, left_, stream);
}

void Fence::leave(Stream stream) const {
  if (left_) cuda_backend::record(device_.index, left_, stream);
}

void Fence::cross(Stream stream, Outcome& outcome, const Facts& facts) {
  if (own_[phase_])
    outcome.attempt([&] { cuda_backend::record(device_.index, own_[phase_], stream); });
  std::atomic_thread_fence(std::memory_order_seq_cst);
  ranks_.agree(outcome, facts);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  outcome.attempt([&] {
    for (const Events& events : neighbours_)
      cuda_backend::wait_for(device_.index, events[phase_], stream);
  });
  phase_ = 1 - phase_;
}

}  // namespace tilefft::distributed
