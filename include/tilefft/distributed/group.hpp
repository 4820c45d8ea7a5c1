// The ranks that work together. Every call that takes a group, or is made on something that came
// from one, is collective unless it says otherwise: all ranks make it, in one order, and if it
// fails on any they all throw the same error.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilefft/error.hpp"

namespace tilefft::distributed {

/// A GPU operand does not lie at one place of one symmetric allocation on every rank.
class TILEFFT_API NotSymmetric : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// A buffer cannot hold both the input and the output.
class TILEFFT_API BufferTooSmall : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// A local shape is not the one that its slab gives that rank.
class TILEFFT_API SlabMismatch : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// What tilefft needs of MPI. The library does not link it, so one build serves every MPI.
class TILEFFT_API Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Whether messages may lie in GPU memory.
  virtual bool reaches_gpu() const = 0;

  virtual void all_gather(const void* own, void* all, int bytes) = 0;
  /// Replaces each value by its maximum over the ranks.
  virtual void maximum(std::span<std::int64_t> values) = 0;

  /// Each starts a message of `batch` 0 or 1. Those between two ranks meet in order.
  virtual void send(const void* data, int bytes, int to, int batch) = 0;
  virtual void receive(void* data, int bytes, int from, int batch) = 0;
  /// Lets messages move, without waiting.
  virtual void poll() = 0;
  virtual void wait(int batch) = 0;
};

/// An argument that must be the same on every rank.
struct Fact {
  std::string name;
  std::string value;
};
using Facts = std::vector<Fact>;

/// An error on its way to the other ranks. What `kind` means is the caller's to say.
struct RankError {
  int kind = 0;
  std::string message;
};

/// Ends a step that each rank took alone, so that all go on or all fail. Every collective call here
/// does this, and a binding needs it for its own checks. Returns the error of the first rank that
/// has one. If none has, it throws `InvalidArgument` for the first of the facts that differs.
TILEFFT_API std::optional<RankError> agree(Transport& transport,
                                           const std::optional<RankError>& own, const Facts& facts);

struct GroupOptions {
  /// Whether this rank stores into the memory of the others on its node, and they into its own.
  /// Otherwise all goes as messages.
  bool direct = true;
  /// Ranks that give different numbers count as on different nodes.
  int partition = 0;
  /// Whether messages may lie in GPU memory, in place of the transport's answer. If not, they pass
  /// through the host's.
  std::optional<bool> cuda_aware{};
};

/// Cheap to copy. It serves one thread at a time, and one GPU on each rank.
class TILEFFT_API Group {
 public:
  /// `mpi_group` makes one from a communicator.
  explicit Group(std::shared_ptr<Transport> transport, const GroupOptions& options = {});

  /// These two are local.
  int rank() const;
  int size() const;

  /// A destructor is local, so it cannot free GPU memory that a peer may still have mapped. This
  /// frees what every rank has let go, and so does each allocation. Call it before the last copy of
  /// the group goes, or that memory stays until the process ends.
  void release_unused() const;

  struct State;
  const std::shared_ptr<State>& state() const { return state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace tilefft::distributed
