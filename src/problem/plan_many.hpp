// What the arguments of `cufftPlanMany` and `fftw_plan_many_dft` mean. In transform b, element
// (x, y) lies at b * distance + (x * embed[1] + y) * stride, and likewise at other ranks.
//
// The stand-ins see only the public part of the library, so this header must need no more.
#pragma once

#include <span>
#include <vector>

#include <fmt/format.h>

#include "tilefft/options.hpp"

namespace tilefft {

/// As the engine's own limit, and far enough from 2^63 that a few such numbers can be added.
inline constexpr std::int64_t many_limit = std::int64_t{1} << 56;

inline std::int64_t checked_times(std::int64_t a, std::int64_t b, std::string_view name) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > many_limit || product < -many_limit) {
    throw InvalidArgument(
        fmt::format("{}: {} times {} overflows: it passes 2^56. Use a smaller job.", name, a, b));
  }
  return product;
}

/// One transform on one side, in that side's elements. FFTW allows more axes than `Dims` holds.
struct ManyLayout {
  /// An empty `given_embed` is NULL.
  ManyLayout(std::span<const std::int64_t> n, Kind kind, bool input, bool in_place,
             std::span<const std::int64_t> given_embed, std::int64_t stride)
      : is_input(input),
        is_real(kind == (input ? Kind::r2c : Kind::c2r)),
        is_halved(kind == (input ? Kind::c2r : Kind::r2c)),
        lengths(n.begin(), n.end()),
        embed(given_embed.begin(), given_embed.end()),
        strides(n.size(), stride) {
    if (n.empty()) return;
    const std::int64_t bins = n.back() / 2 + 1;
    if (is_halved) lengths.back() = bins;
    packed = lengths;
    if (is_real && in_place) packed.back() = 2 * bins;
    if (embed.empty()) embed = packed;
    for (std::size_t axis = n.size() - 1; axis > 0; --axis)
      strides[axis - 1] = checked_times(strides[axis], embed[axis], embed_name());
  }

  const char* embed_name() const { return is_input ? "inembed" : "onembed"; }

  /// The distance at which transforms follow each other.
  std::int64_t usual_distance() const {
    return checked_times(strides[0], std::max(embed[0], packed[0]), embed_name());
  }

  /// With the batch as its first axis, and no pointer.
  View view(DType type, std::int64_t howmany, std::int64_t distance, Device device = {}) const {
    View whole(nullptr, type, {howmany}, {distance}, device);
    for (const std::int64_t length : lengths) whole.shape.push_back(length);
    for (const std::int64_t stride : strides) whole.strides.push_back(stride);
    return whole;
  }

  bool is_input;
  /// Whether this is the real or the complex side of a real transform.
  bool is_real;
  bool is_halved;
  std::vector<std::int64_t> lengths;
  /// What a NULL embed stands for.
  std::vector<std::int64_t> packed;
  std::vector<std::int64_t> embed;
  std::vector<std::int64_t> strides;
};

/// For `rank` axes from `first_axis` on. Neither library scales.
inline Options unscaled_options(Kind kind, bool inverse, int first_axis, int rank) {
  Options options{.norm = inverse ? Norm::forward : Norm::backward,
                  .direction = inverse ? Direction::inverse : Direction::forward,
                  .kind = kind};
  for (int axis = 0; axis < rank; ++axis) options.axes.push_back(first_axis + axis);
  return options;
}

}  // namespace tilefft
