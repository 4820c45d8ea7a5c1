// A job, checked and compiled once, to run on any data with the same layout.
#pragma once

#include <memory>
#include <string>

#include "tilefft/explanation.hpp"
#include "tilefft/options.hpp"
#include "tilefft/view.hpp"

namespace tilefft {

/// Working memory on the plan's device, for one run at a time.
struct Scratch {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// Other arrays for a plan's steps and filter, with the planned layouts. What is left out stays.
struct Arrays {
  /// One for each `steps::multiply` of that side, in their order.
  std::vector<View> load{};
  std::vector<View> store{};
  std::optional<View> filter{};
  /// For `Callback::user`.
  std::optional<void*> load_user{};
  std::optional<void*> store_user{};
  /// If given, it lives for as long as a plan has any of these arrays.
  std::shared_ptr<const void> owner{};
};

class PlanState;

/// Immutable and cheap to copy. It owns no scratch, so threads and streams can share it.
class TILEFFT_API Plan {
 public:
  /// Reads no data, and the pointers may be null. If given, they tell the plan which alignment to
  /// compile for and whether it will run in place.
  Plan(const View& input, const View& output, const Options& options = {});

  /// Transforms two inputs of one shape and type, each with the load steps. The store steps and
  /// `reduce` then see conj(X) Y, where X is the spectrum of the first.
  Plan(const View& input, const View& second, const View& output, const Options& options);

  /// The same job on other arrays. It plans nothing, and takes a fraction of a microsecond.
  [[nodiscard]] Plan with(const Arrays& arrays) const;

  /// What a run needs besides its input and output.
  std::size_t scratch_bytes() const;
  /// What it holds between runs.
  std::size_t table_bytes() const;

  /// Which memory belongs to which transform, the passes, and the same job in other libraries.
  Explanation explanation() const;
  /// The same, as text.
  std::string explain() const;

  /// On a GPU this queues the work on `stream` and returns. Without `scratch`, a run that needs
  /// some takes it from a pool, in stream order.
  void operator()(const View& input, const View& output, Stream stream = nullptr,
                  Scratch scratch = {}) const;

  void operator()(const View& input, const View& second, const View& output,
                  Stream stream = nullptr, Scratch scratch = {}) const;

  /// The same on bare pointers, to data with the planned layouts.
  void execute(Pointer<const void> input, Pointer<void> output, Stream stream = nullptr,
               Scratch scratch = {}) const;
  void execute_pair(Pointer<const void> input, Pointer<const void> second, Pointer<void> output,
                    Stream stream = nullptr, Scratch scratch = {}) const;

 private:
  friend class PlanState;
  struct Bound;

  Plan(std::shared_ptr<const PlanState> state, const Options& options);

  std::shared_ptr<const PlanState> state_;
  std::shared_ptr<const Bound> bound_;
};

}  // namespace tilefft
