// Collective steps that no rank leaves alone.
//
// Whatever can fail on one rank runs in an `attempt`, and the ranks then `agree`. Every collective
// call starts with one such agreement, so even ranks that make different calls meet in it.
#pragma once

#include <exception>

#include "tilefft/distributed/group.hpp"

namespace tilefft::distributed {

/// The name of a fact whose difference is `NotSymmetric`.
inline constexpr char place_in_heap[] = "symmetric memory";

/// Keeps the first error, and skips the work that comes after it.
class Outcome {
 public:
  template <class Work>
  void attempt(const Work& work) noexcept {
    try {
      if (!failure_) work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  const std::exception_ptr& failure() const { return failure_; }

 private:
  std::exception_ptr failure_;
};

class Ranks {
 public:
  Ranks(std::shared_ptr<Transport> transport, const GroupOptions& options);

  Transport& transport() const { return *transport_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Whether messages may lie in GPU memory.
  bool reaches_gpu() const { return cuda_aware_ ? *cuda_aware_ : transport_->reaches_gpu(); }

  /// Whether it is on this rank's node. A rank is not its own neighbour.
  bool is_neighbour(int other) const { return other != rank_ && nodes_[other] == nodes_[rank_]; }
  bool has_neighbours() const;
  /// The same on every rank.
  int node_count() const { return node_count_; }

  /// Throws the error of the first rank that has one, or else names the first fact that differs.
  void agree(const Outcome& outcome, const Facts& facts = {}) const;

  /// Runs local `work`, which may fill in `facts`, and agrees on it.
  template <class Work>
  void together(const Work& work, const Facts& facts = {}) const {
    Outcome outcome;
    outcome.attempt(work);
    agree(outcome, facts);
  }

  std::int64_t maximum(std::int64_t value) const;

  template <class T>
  std::vector<T> gather(const T& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    transport_->all_gather(&own, all.data(), sizeof(T));
    return all;
  }
  std::vector<std::string> gather_texts(std::string own) const;

 private:
  std::shared_ptr<Transport> transport_;
  int rank_;
  int size_;
  std::optional<bool> cuda_aware_;
  /// For each rank, the number of its node.
  std::vector<int> nodes_;
  int node_count_ = 0;
};

}  // namespace tilefft::distributed
