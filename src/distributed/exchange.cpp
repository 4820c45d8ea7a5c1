#include "distributed/exchange.hpp"

#include "api/devices.hpp"
#include "distributed/box_copy.hpp"
#include "distributed/heap.hpp"

namespace tilefft::distributed {
namespace {

/// The same on every rank. A CPU's round stays in cache, and a GPU's fills it, unless that would
/// make the messages short.
std::int64_t count_rounds(const Job& job, const Stage& stage) {
  constexpr std::size_t least_message = 64 << 10;
  constexpr std::size_t most_rounds = 256;
  const std::size_t chosen = std::max<std::size_t>(job.device == cpu() ? 1 << 20 : 16 << 20,
                                                   stage.after.size() * least_message);
  const std::size_t bytes = largest_count(stage.after) * size_of(stage.to);
  return std::clamp<std::size_t>(bytes / (job.round_bytes > 0 ? job.round_bytes : chosen), 1,
                                 most_rounds);
}

/// Along the first batch axis, unless another is much longer. With none, round 0 has it all.
Box round_box(Box box, const LocalStage& stage, std::int64_t round, std::int64_t rounds) {
  const Dims shape = box.shape();
  int best = -1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (stage.is_batch(axis) && (best < 0 || (shape[best] < std::min<std::int64_t>(rounds, 4) &&
                                              shape[axis] > shape[best])))
      best = axis;
  }
  if (best >= 0) return part_of(box, best, round, rounds);
  if (round > 0) box.upper = box.lower;
  return box;
}

/// MPI counts in int.
template <class Start>
void in_messages(char* data, std::size_t bytes, const Start& start) {
  constexpr std::size_t longest = 1 << 30;
  for (std::size_t at = 0; at < bytes; at += longest)
    start(data + at, static_cast<int>(std::min(longest, bytes - at)));
}

}  // namespace

Exchange::Exchange(const Ranks& ranks, const Job& job, const Stage& stage, const LocalStage& local,
                   const Destination& destination)
    : ranks_(ranks),
      device_(job.device),
      type_(stage.to),
      own_box_(destination.boxes[ranks.rank()]),
      own_layout_(destination.layout_of(ranks.rank())) {
  const int me = ranks.rank();
  const auto is_direct = [&](int rank) {
    return rank == me || (destination.is_mapped && ranks.is_neighbour(rank));
  };
  const bool is_staged = device_ != cpu() && !ranks.reaches_gpu();
  const bool all_direct = ranks.size() == 1 || (destination.is_mapped && ranks.node_count() == 1);
  const std::int64_t rounds = all_direct ? 1 : count_rounds(job, stage);

  std::vector<Round> planned;
  for (std::int64_t round = 0; round < rounds; ++round) {
    Shipment& shipment =
        shipments_.emplace_back(Shipment{round_box(stage.after[me], local, round, rounds), {}, {}});
    std::size_t sent = 0;
    std::size_t received = 0;
    // Each starts with the next rank, so that they do not all write to one at once.
    for (int step = 1; step <= ranks.size(); ++step) {
      const int to = (me + step) % ranks.size();
      if (const Box box = intersection(shipment.results, destination.boxes[to]); !is_empty(box))
        shipment.sent.push_back(is_direct(to) ? in_buffer(to, box, destination, to)
                                              : in_slot(to, box, sent));
      const int from = (me + ranks.size() - step) % ranks.size();
      if (is_direct(from) || shared_count(stage.after[from], own_box_) == 0) continue;
      const Box box = intersection(round_box(stage.after[from], local, round, rounds), own_box_);
      if (is_empty(box)) continue;
      const Parcel landing = in_buffer(from, box, destination, me);
      const bool is_one_run =
          span_bytes(landing.layout) == static_cast<std::size_t>(box.count() * size_of(type_));
      shipment.received.push_back(is_one_run && !is_staged ? landing
                                                           : in_slot(from, box, received));
    }
    has_messages_ = has_messages_ || sent > 0 || !shipment.received.empty();
    sent_bytes_ = std::max(sent_bytes_, sent);
    received_bytes_ = std::max(received_bytes_, received);
    planned.push_back(round_of(shipment, {}, nullptr));
  }
  if (slots_bytes() > 0)
    slots_ = is_staged ? backend_of(device_).peers()->allocate_pinned(slots_bytes())
                       : allocate_private(slots_bytes(), device_);
  scatter_ = make_scatter(local, planned,
                          shared_count(stage.after[me], own_box_) < stage.after[me].count());
}

auto Exchange::in_buffer(int rank, const Box& box, const Destination& destination,
                         int receiver) const -> Parcel {
  const View layout = destination.layout_of(receiver);
  const Box& whole = destination.boxes[receiver];
  return {rank, box, offset_of(layout, whole, box), false, cut(layout, whole, box)};
}

auto Exchange::in_slot(int rank, const Box& box, std::size_t& filled) const -> Parcel {
  constexpr std::size_t alignment = 256;
  const View layout(nullptr, type_, box.shape(), {}, device_);
  const std::size_t offset = filled;
  filled += (span_bytes(layout) + alignment - 1) / alignment * alignment;
  return {rank, box, offset, true, layout};
}

Round Exchange::round_of(const Shipment& shipment, std::span<char* const> bases, char* slot) const {
  Round round{shipment.results, {}};
  round.targets.reserve(shipment.sent.size());
  for (const Parcel& parcel : shipment.sent) {
    char* const data =
        bases.empty() ? nullptr : (parcel.is_in_slot ? slot : bases[parcel.rank]) + parcel.offset;
    round.targets.push_back({parcel.box, placed(parcel.layout, data)});
  }
  return round;
}

void Exchange::start_messages(const Shipment& shipment, int batch, char* own,
                              Traffic& traffic) const {
  Transport& transport = ranks_.transport();
  for (const Parcel& parcel : shipment.received) {
    in_messages((parcel.is_in_slot ? received_slot(batch) : own) + parcel.offset,
                parcel.box.count() * size_of(type_),
                [&](char* data, int bytes) { transport.receive(data, bytes, parcel.rank, batch); });
  }
  for (const Parcel& parcel : shipment.sent) {
    if (!parcel.is_in_slot) continue;
    in_messages(sent_slot(batch) + parcel.offset, parcel.box.count() * size_of(type_),
                [&](char* data, int bytes) {
                  transport.send(data, bytes, parcel.rank, batch);
                  traffic.message_bytes += bytes;
                });
  }
}

void Exchange::finish_messages(const Shipment& shipment, int batch, char* own, Stream stream,
                               Outcome& outcome) const {
  ranks_.transport().wait(batch);
  outcome.attempt([&] {
    for (const Parcel& parcel : shipment.received) {
      if (!parcel.is_in_slot) continue;
      copy_box(placed(parcel.layout, received_slot(batch) + parcel.offset),
               cut(placed(own_layout_, own), own_box_, parcel.box), stream);
    }
  });
}

void Exchange::run(void* source, std::span<char* const> bases, const Arrays& arrays, Stream stream,
                   Scratch scratch, Outcome& outcome, Traffic& traffic) {
  const std::function<void()> poll = [&] {
    if (has_messages_) ranks_.transport().poll();
  };
  char* const own = bases[ranks_.rank()];
  const int rounds = static_cast<int>(shipments_.size());
  for (int round = 0; round < rounds; ++round) {
    const Shipment& shipment = shipments_[round];
    const int batch = round % 2;
    outcome.attempt([&] {
      if (!shipment.sent.empty())
        scatter_->run(round_of(shipment, bases, sent_slot(batch)), source,
                      {stream, scratch, poll, arrays});
      for (const Parcel& parcel : shipment.sent) {
        if (!parcel.is_in_slot && parcel.rank != ranks_.rank())
          traffic.direct_bytes += parcel.box.count() * size_of(type_);
      }
      // That also frees the slot and the buffer that this round is received into.
      while (has_messages_ && device_ != cpu() && !backend_of(device_).peers()->is_idle(stream))
        poll();
    });
    if (!has_messages_) continue;
    start_messages(shipment, batch, own, traffic);
    if (round > 0) finish_messages(shipments_[round - 1], 1 - batch, own, stream, outcome);
  }
  if (has_messages_) finish_messages(shipments_.back(), (rounds - 1) % 2, own, stream, outcome);
}

}  // namespace tilefft::distributed
