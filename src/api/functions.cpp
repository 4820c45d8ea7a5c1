#include "tilefft/functions.hpp"

#include <fmt/format.h>

#include "api/copy.hpp"
#include "gpu/cuda/backend.hpp"
#include "problem/problem.hpp"
#include "support/recent.hpp"

namespace tilefft {
namespace {

struct PlanKey {
  View input;
  View output;
  bool in_place;
  Options options;
  const cuda_backend::Gpu* gpu;

  bool operator==(const PlanKey&) const = default;
};

auto& recent_plans =
    *new Recent<PlanKey, Plan>(16, 256 << 20, [](const Plan& plan) { return plan.table_bytes(); });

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
  const PlanKey key{without_data(input), without_data(output), input.data == output.data, options,
                    cuda_backend::gpu_of(input.device)};
  recent_plans.find_or_make(key, [&] { return Plan(input, output, options); })(input, output,
                                                                               stream);
}

/// The real and imaginary parts, along a new last axis.
View parts_of(View view) {
  view.dtype = real_type_of(view.dtype);
  for (std::int64_t& stride : view.strides) stride *= 2;
  return with_axis(view, 2, 1);
}

void transform_reals(std::string_view function, Kind kind, Direction direction, const View& input,
                     const View& output, Options options, Stream stream) {
  if (!is_complex(input.dtype) || !is_complex(output.dtype) ||
      options.load.size() + options.store.size() > 0) {
    return transform(function, kind, direction, input, output, std::move(options), stream);
  }
  checked_layout(input, "input");
  checked_layout(output, "output");
  if (const Dims needed = output_shape(input.shape, options); needed != output.shape) {
    throw InvalidArgument(fmt::format("output: shape {} is wrong for this job. Give it shape {}.",
                                      to_string(output.shape), to_string(needed)));
  }
  options.axes = listed_axes(input.shape.size(), options);
  options.reduce = reduced_axes(input.shape, options);
  transform(function, kind, direction, parts_of(input), parts_of(output), std::move(options),
            stream);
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
  transform_reals("dct", Kind::dct, Direction::forward, input, output, options, stream);
}

void idct(const View& input, const View& output, const Options& options, Stream stream) {
  transform_reals("idct", Kind::dct, Direction::inverse, input, output, options, stream);
}

void dst(const View& input, const View& output, const Options& options, Stream stream) {
  transform_reals("dst", Kind::dst, Direction::forward, input, output, options, stream);
}

void idst(const View& input, const View& output, const Options& options, Stream stream) {
  transform_reals("idst", Kind::dst, Direction::inverse, input, output, options, stream);
}

Dims output_shape(const Dims& input_shape, const Options& options) {
  checked_product(input_shape, "input");
  const auto axes = resolve_axes(input_shape, nullptr, options, options.kind.value_or(Kind::c2c));
  return reduced_shape(result_shape(input_shape, axes), reduced_axes(input_shape, options));
}

}  // namespace tilefft
