#include "tilefft/functions.hpp"

#include <fmt/format.h>

#include "problem/problem.hpp"
#include "problem/recent.hpp"

namespace tilefft {
namespace {

/// A CPU plan holds tables as large as a line, so few are kept.
constexpr std::size_t plans_kept = 16;

struct PlanKey {
  View input;
  View output;
  bool in_place;
  Options options;

  bool operator==(const PlanKey&) const = default;
};

void transform(std::string_view function, Kind kind, Direction direction, const View& input,
               const View& output, Options options, Stream stream) {
  if (options.kind.value_or(kind) != kind || options.direction.value_or(direction) != direction) {
    throw InvalidArgument(fmt::format(
        "options: they ask for {} {}, but {} is {} {}. Leave kind and direction unset, or use a "
        "Plan.",
        name_of(options.direction.value_or(direction)), name_of(options.kind.value_or(kind)),
        function, name_of(direction), name_of(kind)));
  }
  options.kind = kind;
  options.direction = direction;
  // Never destroyed: at exit the GPU's driver may have gone first.
  static auto& plans = *new Recent<PlanKey, Plan>(plans_kept);
  const PlanKey key{without_data(input), without_data(output), input.data == output.data, options};
  plans.find_or_make(key, [&] { return Plan(input, output, options); })(input, output, stream);
}

}  // namespace

void fft(const View& input, const View& output, const Options& options, Stream stream) {
  transform("fft", Kind::c2c, Direction::forward, input, output, options, stream);
}

void ifft(const View& input, const View& output, const Options& options, Stream stream) {
  transform("ifft", Kind::c2c, Direction::inverse, input, output, options, stream);
}

void rfft(const View& input, const View& output, const Options& options, Stream stream) {
  transform("rfft", Kind::r2c, Direction::forward, input, output, options, stream);
}

void irfft(const View& input, const View& output, const Options& options, Stream stream) {
  transform("irfft", Kind::c2r, Direction::inverse, input, output, options, stream);
}

Dims output_shape(const Dims& input_shape, const Options& options) {
  checked_product(input_shape, "input");
  const auto axes = resolve_axes(input_shape, nullptr, options, options.kind.value_or(Kind::c2c));
  return reduced_shape(result_shape(input_shape, axes), reduced_axes(input_shape, options));
}

}  // namespace tilefft
