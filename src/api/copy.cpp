#include "api/copy.hpp"

#include "gpu/cuda/backend.hpp"
#include "line/memory.hpp"
#include "planner/batch.hpp"
#include "problem/layout.hpp"
#include "tilefft/functions.hpp"

namespace tilefft {
namespace {

template <class From, class To>
void copy_run(const char* from, char* to, const BatchAxis& run, bool from_complex,
              bool to_complex) {
  for (long_index i = 0; i < run.length; ++i) {
    write_as<To>(to + i * run.stride[Lane::sink], {to_complex, false},
                 read_as<To, From>(from + i * run.stride[Lane::source], {from_complex, false}));
  }
}

void copy_on_host(const View& from, const View& to) {
  std::vector<BatchAxis> axes;
  axes.reserve(from.shape.size());
  for (int axis = 0; axis < from.shape.size(); ++axis) {
    axes.push_back(
        {from.shape[axis],
         {{from.strides[axis] * size_of(from.dtype), to.strides[axis] * size_of(to.dtype)}}});
  }
  const Batch batch = make_batch(axes);
  as_constant<scalar_count>(scalar_of(from.dtype), [&](auto number) {
    constexpr auto scalar = static_cast<Scalar>(decltype(number)::value);
    using From =
        typename StoredAs<scalar,
                          std::conditional_t<scalar == Scalar::float64, double, float>>::type;
    const auto copy =
        scalar_of(to.dtype) == Scalar::float64 ? copy_run<From, double> : copy_run<From, float>;
    for (long_index first = 0; first < batch.count; first += batch.axes[0].length) {
      const Offsets at = batch.offsets_of(first);
      copy(static_cast<const char*>(from.data) + at[Lane::source],
           static_cast<char*>(to.data) + at[Lane::sink], batch.axes[0], is_complex(from.dtype),
           is_complex(to.dtype));
    }
  });
}

/// The transform of one point is that point.
void copy_on_gpu(const View& from, const View& to, Stream stream) {
  Options options{.axes = {-1}};
  if (!is_complex(to.dtype)) options.store = {steps::real_part()};
  fft(with_axis(from, 1, 0), with_axis(to, 1, 0), options, stream);
}

}  // namespace

Temporary::Temporary(DType type, const Dims& shape, Device device, Stream stream)
    : memory(checked_product(shape, "signal") * size_of(type), device, stream),
      view(memory.data(), type, shape, {}, device) {}

View slice(View view, int axis, std::int64_t first, std::int64_t count) {
  view.data = static_cast<char*>(view.data) + first * view.strides[axis] * size_of(view.dtype);
  view.shape[axis] = count;
  return view;
}

View with_axis(View view, std::int64_t length, std::int64_t stride) {
  view.shape.push_back(length);
  view.strides.push_back(stride);
  return view;
}

void copy_values(const View& from, const View& to, Stream stream) {
  if (checked_product(from.shape, "signal") == 0) return;
  if (from.device == cpu() && to.device == cpu()) return copy_on_host(from, to);
  if (from.device == to.device) {
    if (is_integer(from.dtype) ||
        (scalar_of(from.dtype) == Scalar::float64) == (scalar_of(to.dtype) == Scalar::float64))
      return copy_on_gpu(from, to, stream);
    const Temporary converted(to.dtype, to.shape, cpu(), stream);
    copy_values(from, converted.view, stream);
    return copy_values(converted.view, to, stream);
  }
  const DType type = working_type((to.device == cpu() ? from : to).dtype);
  const Temporary leaving(type, to.shape, from.device, stream);
  const Temporary arriving(type, to.shape, to.device, stream);
  copy_values(from, leaving.view, stream);
  cuda_backend::copy((to.device == cpu() ? from : to).device.index, arriving.view.data,
                     leaving.view.data, leaving.memory.bytes(), stream);
  copy_values(arriving.view, to, stream);
}

}  // namespace tilefft
