#include "tilefft/helpers.hpp"

#include <cmath>

#include <fmt/format.h>

#include "api/copy.hpp"
#include "line/tables/factorize.hpp"
#include "problem/overlap.hpp"

namespace tilefft {
namespace {

int largest_fast_prime(std::int64_t target, bool real) {
  if (target < 0 || target >= std::int64_t{1} << 61)
    throw InvalidArgument(
        fmt::format("target: {} is not a length. Pass one from 0 to 2^61.", target));
  return real ? 5 : 11;
}

std::vector<double> frequencies_of(std::int64_t n, double spacing, bool is_halved) {
  if (n < 1 || n > size_limit)
    throw InvalidArgument(fmt::format("n: {} is not a length. Pass one from 1 to 2^56.", n));
  if (spacing == 0 || !std::isfinite(spacing)) {
    throw InvalidArgument(fmt::format(
        "spacing: it is {}. Pass the time between two samples, which is 1 over their rate.",
        spacing));
  }
  std::vector<double> values(is_halved ? n / 2 + 1 : n);
  const double step = 1 / (static_cast<double>(n) * spacing);
  for (std::int64_t k = 0; k < std::ssize(values); ++k)
    values[k] = static_cast<double>(is_halved || 2 * k < n ? k : k - n) * step;
  return values;
}

/// Element i of each axis from `axis` on goes to i + by[axis], round the end.
void roll(const View& from, const View& to, const Dims& by, int axis, Stream stream) {
  if (axis == by.size()) return copy_values(from, to, stream);
  const std::int64_t staying = from.shape[axis] - by[axis];
  roll(slice(from, axis, 0, staying), slice(to, axis, by[axis], staying), by, axis + 1, stream);
  if (by[axis] == 0) return;
  roll(slice(from, axis, staying, by[axis]), slice(to, axis, 0, by[axis]), by, axis + 1, stream);
}

Dims shifts_of(const Dims& shape, const Dims& axes, bool inverse) {
  Dims by = shape;
  for (std::int64_t& shift : by) shift = axes.empty() ? (shift + (inverse ? 1 : 0)) / 2 : 0;
  for (const std::int64_t given : axes) {
    const std::int64_t axis = given < 0 ? given + shape.size() : given;
    if (axis < 0 || axis >= shape.size()) {
      throw InvalidArgument(fmt::format(
          "axes: the input has {} axes, so there is no axis {}. List only those that it has.",
          shape.size(), given));
    }
    by[axis] =
        (by[axis] + (shape[axis] + (inverse ? 1 : 0)) / 2) % std::max<std::int64_t>(shape[axis], 1);
  }
  return by;
}

void shift_halves(const View& input, const View& output, const Dims& axes, bool inverse,
                  Stream stream) {
  const Layout from = checked_layout(input, "input");
  const Layout to = checked_layout(output, "output");
  if (output.shape != input.shape || output.dtype != input.dtype || output.device != input.device) {
    throw InvalidArgument(
        fmt::format("output: it is {} {} on {}. Make it {} {} on {}, as the input is.",
                    name_of(output.dtype), to_string(output.shape), to_string(output.device),
                    name_of(input.dtype), to_string(input.shape), to_string(input.device)));
  }
  const Dims by = shifts_of(input.shape, axes, inverse);
  if (from.elements == 0) return;
  if (input.data == nullptr) throw InvalidArgument("input: its pointer is null. Pass its data.");
  if (output.data == nullptr || output.read_only || self_overlap(to) != Overlap::none) {
    throw InvalidArgument(
        "output: it is null or const, or its elements overlap. Pass memory that can be written.");
  }
  const std::int64_t distance = static_cast<char*>(output.data) - static_cast<char*>(input.data);
  if (mutual_overlap(from, to, distance) == Overlap::none)
    return roll(input, output, by, 0, stream);
  const Temporary aside(input.dtype, input.shape, input.device, stream);
  copy_values(input, aside.view, stream);
  roll(aside.view, output, by, 0, stream);
}

}  // namespace

std::int64_t next_fast_len(std::int64_t target, bool real) {
  const int prime = largest_fast_prime(target, real);
  return target == 0 ? 0 : next_smooth(target, prime);
}

std::int64_t prev_fast_len(std::int64_t target, bool real) {
  return previous_smooth(target, largest_fast_prime(target, real));
}

std::vector<double> fftfreq(std::int64_t n, double spacing) {
  return frequencies_of(n, spacing, false);
}

std::vector<double> rfftfreq(std::int64_t n, double spacing) {
  return frequencies_of(n, spacing, true);
}

void fftshift(const View& input, const View& output, const Dims& axes, Stream stream) {
  shift_halves(input, output, axes, false, stream);
}

void ifftshift(const View& input, const View& output, const Dims& axes, Stream stream) {
  shift_halves(input, output, axes, true, stream);
}

}  // namespace tilefft
