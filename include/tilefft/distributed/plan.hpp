// Transforms of an array that is spread over a group, in place, and moves of one.
#pragma once

#include <array>

#include "tilefft/distributed/box.hpp"
#include "tilefft/distributed/group.hpp"
#include "tilefft/plan.hpp"

namespace tilefft::distributed {

/// The most axes of a distributed array, and the most that are transformed.
inline constexpr int max_array_axes = 6;
inline constexpr int max_transform_axes = 3;

enum class Parity { even, odd };

/// All ranks give the same, but for `effort`, `workers` and their own parts of arrays.
struct Options {
  /// As in `tilefft::Options`, for the global array.
  Dims axes{};
  Dims size{};
  Dims offset{};
  std::vector<Crop> crop{};
  bool fft_order = false;
  /// Without one, neither direction is scaled.
  std::optional<Norm> norm{};
  /// By default inverse for C2R, and otherwise forward.
  std::optional<Direction> direction{};
  /// By default C2C for complex input, and R2C for real.
  std::optional<Kind> kind{};
  /// Whether the output has the input's slab. Its complement saves an exchange. Boxes ignore this.
  bool reshape = true;
  /// Of the real length of a C2R without a `size`. By default even, or what the output boxes say.
  std::optional<Parity> last_axis_parity{};
  /// About how much a rank computes before it sends that and goes on. 0 chooses.
  std::size_t round_bytes = 0;
  Effort effort = Effort::automatic;
  int workers = 1;
  /// As in `tilefft::Options`, but for callbacks, `detrend` and `add_to_output`. An array
  /// broadcasts to this rank's box of the input, or of the output.
  std::vector<Step> load{};
  std::vector<Step> store{};
  /// Multiplies the spectrum, and the inverse follows, scaled by 1/N. The output has the input's
  /// slab. It broadcasts to `Placement::spectrum`, for which `placement_of` needs only that there
  /// is a filter, such as `View{}`.
  std::optional<View> filter{};
};

/// One side of a job, on this rank.
struct Local {
  /// With no pointer. It is packed, but that whole rows of a halved axis, in a real slab, are 2 (n
  /// / 2 + 1) apart.
  View view;
  Box box;
  Dims global_shape;
};

struct TILEFFT_API Placement {
  Local input;
  Local output;
  /// Enough for either side on any rank, whatever `reshape` is.
  std::size_t buffer_bytes = 0;
  /// With a filter: the part of the spectrum that this rank multiplies. From a slab on one of
  /// several transformed axes, that is the complementary slab.
  std::optional<Local> spectrum{};

  /// What a `Plan` asks of this rank's operand, to ask it sooner. Both are local. They throw unless
  /// the input has these strides, and unless a buffer of `bytes` holds either side.
  void check_strides(const Dims& strides) const;
  void check_room(std::size_t bytes) const;
};

/// `input` gives this rank's type, shape and device. Its pointer and strides are not read.
TILEFFT_API Placement placement_of(const Group& group, const View& input,
                                   const Distribution& distribution, const Options& options = {});

/// A buffer that starts with a rank's array. On a GPU it lies in symmetric memory.
struct Storage {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// What this rank has sent to others, in all of a plan's runs.
struct Traffic {
  /// Stored into their memory.
  std::int64_t direct_bytes = 0;
  std::int64_t message_bytes = 0;

  std::int64_t bytes() const { return direct_bytes + message_bytes; }
};

class Executor;

/// Copies share their state. The constructor and a run are collective, and the rest is local.
class TILEFFT_API Plan {
 public:
  /// `input` has the layout that `placement_of` gives it. No data is read.
  Plan(const Group& group, const View& input, const Distribution& distribution,
       const Options& options = {});

  /// The same job on other arrays of the planned layouts. It is local, and plans nothing: a wrong
  /// array is refused by the run.
  [[nodiscard]] Plan with(const Arrays& arrays) const;

  const Placement& placement() const;
  /// Of this rank's buffers. The plans of a group share most of them.
  std::size_t workspace_bytes() const;
  Traffic traffic() const;
  /// The local transforms and the exchanges between them.
  std::string explain() const;

  /// Returns the result, which lies in `operand`. On a GPU it is ready in the order of `stream`.
  View operator()(Storage operand, Stream stream = nullptr) const;

 private:
  std::shared_ptr<Executor> executor_;
  Arrays arrays_;
  /// Of its load arrays, its store arrays and its filter.
  std::array<std::shared_ptr<const void>, 3> owners_;
};

/// Moves packed arrays from one tiling to another, bit for bit and out of place.
class TILEFFT_API Redistribution {
 public:
  Redistribution(const Group& group, DType type, const BoxPair& boxes, Device device = cpu());

  /// Its `buffer_bytes` are enough for the output on any rank.
  const Placement& placement() const;
  Traffic traffic() const;

  View operator()(Storage input, Storage output, Stream stream = nullptr) const;

 private:
  std::shared_ptr<Executor> executor_;
};

}  // namespace tilefft::distributed
