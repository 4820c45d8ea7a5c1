#include "gpu/plan/any_length.hpp"

#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "line/tables/factorize.hpp"

namespace tilefft {
namespace {

constexpr std::int64_t longest_line = 16384;
/// A job of this many points takes some microseconds on either kind of kernel.
constexpr std::int64_t most_small_points = 1 << 18;
/// There are few powers of two, and they are common, so from here up they get their own kernels.
constexpr std::int64_t least_compiled_power = 256;
constexpr long_index most_blocks = 1024;
/// Blocks that work in scratch are fewer, to bound it.
constexpr long_index most_scratch_blocks = 32;

}  // namespace

bool runs_at_any_length(const Problem& problem) {
  const auto is_plain = [](const Layout& layout, const SideSteps& side) {
    return !LineSide{.arc = {}, .scalar = scalar_of(layout.dtype), .chain = side.chain}
                .is_stepped();
  };
  if (problem.effort != Effort::automatic && problem.effort != Effort::quick) return false;
  if (!is_plain(problem.input, problem.load) || !is_plain(problem.output, problem.store) ||
      problem.has_filter() || problem.sums() || problem.is_trig()) {
    return false;
  }
  Dims shape = problem.output.shape;
  std::uint64_t item = 1;
  for (const TransformAxis& axis : problem.axes) {
    if (axis.length > longest_line) return false;
    item *= shape[axis.axis] = axis.length;
  }
  if (problem.effort == Effort::quick) return true;
  return checked_product(shape, "size") <= most_small_points &&
         (item < least_compiled_power || !std::has_single_bit(item));
}

AnyLengthShape any_length_shape(const Pass& pass, const Hardware& hardware) {
  const long_index length = pass.legs[0].form.core_length();
  AnyLengthShape shape;
  shape.padded =
      static_cast<int>(next_smooth(length, 7) == length ? length : next_smooth(2 * length - 1, 7));
  for (int i = 0, rest = shape.padded; i < any_length_radix_count; ++i) {
    for (; rest % any_length_radix(i) == 0; rest /= any_length_radix(i))
      shape.radices.push_back(any_length_radix(i));
  }
  shape.line_threads =
      std::min(static_cast<int>(std::bit_ceil((shape.padded + 3U) / 4)), any_length_threads);
  shape.lines = std::max(any_length_threads / 4 / shape.line_threads, 1);
  shape.in_shared = shape.block_values() * pass.complex_bytes() <= hardware.block_shared_bytes;
  shape.blocks = static_cast<int>(std::min((pass.batch.count + shape.lines - 1) / shape.lines,
                                           shape.in_shared ? most_blocks : most_scratch_blocks));
  return shape;
}

std::size_t work_bytes(const Pass& pass, const AnyLengthShape& shape) {
  return shape.in_shared
             ? 0
             : static_cast<std::size_t>(shape.blocks) * shape.block_values() * pass.complex_bytes();
}

std::string describe(const AnyLengthShape& shape, const LineForm& form) {
  return fmt::format(
      "{}radices {}, in the kernel for any length",
      shape.padded > form.core_length() ? fmt::format("Bluestein at {}, ", shape.padded) : "",
      shape.radices.size == 0 ? "1" : fmt::format("{}", fmt::join(shape.radices, " x ")));
}

}  // namespace tilefft
