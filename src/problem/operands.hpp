// Checks the pointers that a problem is run on.
#pragma once

#include <bit>

#include "problem/problem.hpp"

namespace tilefft {

/// Whether two arrays may share a byte.
bool overlap(const Layout& first, const void* at, const Layout& second, const void* other);

void check_output_is_distinct(const Layout& output);
void check_workers(int workers);
void check_device(const View& view, std::string_view name, Device planned);

/// Checks that a view has the planned layout and device, and a pointer that can be used.
void check_view(const Layout& planned, const View& view, std::string_view name, Device device);

void check_writable(const View& output);

/// Checks that the two are apart or in place, and returns whether they are in place.
bool check_placement(const Problem& problem, const void* input, const void* output);

/// The views of one run.
struct RunViews {
  const View& input;
  const View* second;
  const View& output;
};

/// Checks that these views can run the problem, and returns whether they are in place.
bool check_operands(const Problem& problem, const RunViews& views);

/// Recognises in a few instructions the usual views of a problem with one input and no arrays of
/// its own. What it accepts, `check_operands` accepts.
class UsualOperands {
 public:
  UsualOperands(const Problem& problem, const View& input, const View& output);

  bool accepts(const View& input, const View& output) const {
    const std::uint64_t faults = difference(input, input_) | difference(output, output_) |
                                 static_cast<int>(output.read_only);
    return faults == 0 && accepts(Pointer<const void>(input.data), output.data);
  }

  bool accepts(Pointer<const void> input, Pointer<void> output) const {
    const auto from = reinterpret_cast<std::uintptr_t>(input.address);
    const auto to = reinterpret_cast<std::uintptr_t>(output.address);
    const unsigned mistyped = (input.number_bytes | output.number_bytes) & ~(misaligned_ + 1);
    const bool apart = to - from - overlap_first_ >= overlap_count_;
    return (((from | to) & misaligned_) | mistyped) == 0 && from != 0 && to != 0 &&
           (apart || (from == to && allows_in_place_));
  }

 private:
  /// 0 only if they are alike. Branches would take as long as the shortest transforms.
  static std::uint64_t difference(const View& view, const View& planned) {
    using Pair [[gnu::vector_size(16), gnu::aligned(8), gnu::may_alias]] = std::int64_t;
    const auto pairs_at = [](int axis, const Dims& a, const Dims& b) {
      return *reinterpret_cast<const Pair*>(a.begin() + axis) ^
             *reinterpret_cast<const Pair*>(b.begin() + axis);
    };
    const int rank = planned.shape.size();
    Pair axes{};
    int axis = 0;
    do {
      axes |=
          pairs_at(axis, view.shape, planned.shape) | pairs_at(axis, view.strides, planned.strides);
    } while ((axis += 2) < rank);
    const unsigned types = static_cast<int>(view.dtype) ^ static_cast<int>(planned.dtype);
    return axes[0] | axes[1] |
           (std::bit_cast<std::uint64_t>(view.device) ^
            std::bit_cast<std::uint64_t>(planned.device)) |
           (types | (view.shape.size() ^ rank) | (view.strides.size() ^ rank));
  }

  View input_;
  View output_;
  /// The distances from input to output at which their spans meet.
  std::uintptr_t overlap_first_;
  std::uintptr_t overlap_count_;
  std::uintptr_t misaligned_;
  bool allows_in_place_;
};

/// Checks that `bytes` at `scratch` are apart from every array of the job.
void check_scratch_is_apart(const Problem& problem, const RunViews& views, const void* scratch,
                            std::size_t bytes);

}  // namespace tilefft
