// A stage and the exchange that follows it.
//
// Results go straight into the memory of this rank, and of neighbours that are mapped. The rest go
// as messages, in rounds: one round travels while the next is computed, in two slots that
// alternate.
#pragma once

#include "distributed/ranks.hpp"
#include "distributed/scatter.hpp"

namespace tilefft::distributed {

/// The buffers that an exchange fills.
struct Destination {
  const Tiling& boxes;
  /// A rank's, with no pointer.
  std::function<View(int rank)> layout_of;
  bool is_mapped;
};

class Exchange {
 public:
  /// Local.
  Exchange(const Ranks& ranks, const Job& job, const Stage& stage, const LocalStage& local,
           const Destination& destination);

  std::size_t scratch_bytes() const { return scatter_->scratch_bytes(); }
  std::size_t slots_bytes() const { return 2 * (sent_bytes_ + received_bytes_); }

  /// `bases` has the start of the buffer of each rank that is mapped, and of this one. After a
  /// failure the messages still go, so that no rank waits for ever. A fence must come before and
  /// after.
  void run(void* source, std::span<char* const> bases, const Arrays& arrays, Stream stream,
           Scratch scratch, Outcome& outcome, Traffic& traffic);

 private:
  /// A part of a box that goes from one rank to another.
  struct Parcel {
    int rank;
    Box box;
    /// From the start of the receiver's buffer, for one that goes straight there, or of the slot.
    std::size_t offset;
    bool is_in_slot;
    View layout;
  };
  /// What one round computes, sends and receives.
  struct Shipment {
    Box results;
    std::vector<Parcel> sent;
    std::vector<Parcel> received;
  };

  Parcel in_buffer(int rank, const Box& box, const Destination& destination, int receiver) const;
  Parcel in_slot(int rank, const Box& box, std::size_t& filled) const;
  Round round_of(const Shipment& shipment, std::span<char* const> bases, char* slot) const;
  void start_messages(const Shipment& shipment, int batch, char* own, Traffic& traffic) const;
  void finish_messages(const Shipment& shipment, int batch, char* own, Stream stream,
                       Outcome& outcome) const;

  char* sent_slot(int batch) const { return slots_.get() + batch * sent_bytes_; }
  char* received_slot(int batch) const { return sent_slot(2) + batch * received_bytes_; }

  const Ranks& ranks_;
  Device device_;
  DType type_;
  /// This rank's buffer.
  Box own_box_;
  View own_layout_;
  std::vector<Shipment> shipments_;
  bool has_messages_ = false;
  std::size_t sent_bytes_ = 0;
  std::size_t received_bytes_ = 0;
  std::shared_ptr<char> slots_;
  std::unique_ptr<Scatter> scatter_;
};

}  // namespace tilefft::distributed
