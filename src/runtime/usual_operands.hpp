// A short transform takes less time than the checks of its arrays.
#pragma once

#include <bit>

#include "problem/problem.hpp"

namespace tilefft {

/// Recognises in a few instructions the usual views of a problem with one input and no arrays of
/// its own. What it accepts, `check_run` accepts.
class UsualOperands {
 public:
  UsualOperands(const Problem& problem, const View& input, const View& output)
      : input_(input),
        output_(output),
        overlap_first_(problem.input.lowest - problem.output.end + 1),
        overlap_count_(problem.input.end - problem.output.lowest - overlap_first_),
        misaligned_(problem.complex_bytes() / 2 - 1),
        allows_in_place_(problem.allows_in_place) {}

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

}  // namespace tilefft
