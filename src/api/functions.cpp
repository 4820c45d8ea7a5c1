#include "tilefft/functions.hpp"

#include <fmt/format.h>

#include "api/plan_state.hpp"

namespace tilefft {
namespace {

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
  if (options.effort == Effort::automatic) options.effort = Effort::shared;
  const RunViews views{input, nullptr, output};
  const auto state = PlanState::cached(views, options);
  state->run(views, {state->problem(), options}, stream, {});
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

void dct(const View& input, const View& output, const Options& options, Stream stream) {
  transform("dct", Kind::dct, Direction::forward, input, output, options, stream);
}

void idct(const View& input, const View& output, const Options& options, Stream stream) {
  transform("idct", Kind::dct, Direction::inverse, input, output, options, stream);
}

void dst(const View& input, const View& output, const Options& options, Stream stream) {
  transform("dst", Kind::dst, Direction::forward, input, output, options, stream);
}

void idst(const View& input, const View& output, const Options& options, Stream stream) {
  transform("idst", Kind::dst, Direction::inverse, input, output, options, stream);
}

void validate(const View& input, const View& output, const Options& options) {
  make_problem(input, output, options);
}

DType output_type(const View& input, const Options& options) {
  checked_layout(input, "input");
  const Kind kind = options.kind.value_or(is_complex(input.dtype) ? Kind::c2c : Kind::r2c);
  const DType real = real_type_of(working_type(input.dtype));
  if (kind == Kind::dct || kind == Kind::dst) return working_type(input.dtype);
  if (kind == (options.filter ? Kind::r2c : Kind::c2r)) return real;
  const Dims shape = result_shape(input.shape, resolve_axes(input.shape, nullptr, options, kind));
  OperandArrays operands;
  const ArrayContext context{scalar_of(real), input.device};
  const bool is_real =
      resolve_steps(options.store, false, shape, false, context, operands).chain.ends_real;
  return is_real ? real : complex_type_of(real);
}

Dims output_shape(const Dims& input_shape, const Options& options) {
  checked_product(input_shape, "input");
  const auto axes = resolve_axes(input_shape, nullptr, options, options.kind.value_or(Kind::c2c));
  return reduced_shape(result_shape(input_shape, axes), reduced_axes(input_shape, options));
}

}  // namespace tilefft
