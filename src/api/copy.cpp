#include "api/copy.hpp"

#include "api/devices.hpp"
#include "line/memory.hpp"
#include "problem/layout.hpp"
#include "support/strided_copy.hpp"
#include "tilefft/functions.hpp"

namespace tilefft {
namespace {

template <class From, class To>
void convert_run(const char* from, char* to, strided::Axis run, bool from_complex,
                 bool to_complex) {
  for (long_index i = 0; i < run.length; ++i) {
    write_as<To>(to + i * run.out, {to_complex, false},
                 read_as<To, From>(from + i * run.in, {from_complex, false}));
  }
}

void copy_on_host(const View& from, const View& to) {
  const strided::Runs runs(strided::axes_in_bytes(from, to));
  const bool from_complex = is_complex(from.dtype);
  const bool to_complex = is_complex(to.dtype);
  as_constant<scalar_count>(scalar_of(from.dtype), [&](auto number) {
    constexpr auto scalar = static_cast<Scalar>(decltype(number)::value);
    using From =
        typename StoredAs<scalar,
                          std::conditional_t<scalar == Scalar::float64, double, float>>::type;
    const auto convert = scalar_of(to.dtype) == Scalar::float64 ? convert_run<From, double>
                                                                : convert_run<From, float>;
    runs.for_each([&](std::int64_t in, std::int64_t out, std::int64_t count) {
      convert(static_cast<const char*>(from.data) + in, static_cast<char*>(to.data) + out,
              {count, runs.along().in, runs.along().out}, from_complex, to_complex);
    });
  });
}

/// The transform of one point is that point.
void copy_by_transform(const View& from, const View& to, Stream stream) {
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

View with_rank(View view, int rank) {
  while (view.shape.size() < rank) {
    view = with_axis(view, 1, 0);
    for (Dims* dims : {&view.shape, &view.strides})
      std::rotate(dims->begin(), dims->end() - 1, dims->end());
  }
  return view;
}

void copy_values(const View& from, const View& to, Stream stream) {
  if (checked_product(from.shape, "signal") == 0) return;
  if (to.dtype != working_type(to.dtype)) return copy_by_transform(from, to, stream);
  if (from.device == cpu() && to.device == cpu()) return copy_on_host(from, to);
  if (from.device == to.device) {
    if (is_integer(from.dtype) ||
        (scalar_of(from.dtype) == Scalar::float64) == (scalar_of(to.dtype) == Scalar::float64))
      return copy_by_transform(from, to, stream);
    const Temporary converted(to.dtype, to.shape, cpu(), stream);
    copy_values(from, converted.view, stream);
    return copy_values(converted.view, to, stream);
  }
  const DType type = working_type((to.device == cpu() ? from : to).dtype);
  const Temporary leaving(type, to.shape, from.device, stream);
  const Temporary arriving(type, to.shape, to.device, stream);
  copy_values(from, leaving.view, stream);
  backend_of((to.device == cpu() ? from : to).device)
      .copy(arriving.view.data, leaving.view.data, leaving.memory.bytes(), stream);
  copy_values(arriving.view, to, stream);
}

}  // namespace tilefft
