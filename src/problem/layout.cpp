#include "problem/layout.hpp"

#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tilefft {
namespace {

struct TypeFacts {
  const char* name;
  Scalar scalar;
  DType real;
  DType complex;
};

const TypeFacts& facts_of(DType type) {
  static constexpr std::array<TypeFacts, 12> facts{{
      {"float32", Scalar::float32, DType::float32, DType::complex64},
      {"float64", Scalar::float64, DType::float64, DType::complex128},
      {"complex64", Scalar::float32, DType::float32, DType::complex64},
      {"complex128", Scalar::float64, DType::float64, DType::complex128},
      {"float16", Scalar::float16, DType::float16, DType::complex_float16},
      {"bfloat16", Scalar::bfloat16, DType::bfloat16, DType::complex_bfloat16},
      {"int8", Scalar::int8, DType::int8, DType::complex_int8},
      {"int16", Scalar::int16, DType::int16, DType::complex_int16},
      {"complex_float16", Scalar::float16, DType::float16, DType::complex_float16},
      {"complex_bfloat16", Scalar::bfloat16, DType::bfloat16, DType::complex_bfloat16},
      {"complex_int8", Scalar::int8, DType::int8, DType::complex_int8},
      {"complex_int16", Scalar::int16, DType::int16, DType::complex_int16},
  }};
  const auto index = static_cast<std::size_t>(type);
  if (index >= facts.size()) {
    throw InvalidArgument(fmt::format("dtype: {} is no DType. Use one of its names.", index));
  }
  return facts[index];
}

}  // namespace

std::int64_t size_of(DType type) {
  return std::int64_t{is_complex(type) ? 2 : 1} * bytes_of(scalar_of(type));
}
Scalar scalar_of(DType type) { return facts_of(type).scalar; }
bool is_integer(DType type) {
  return scalar_of(type) == Scalar::int8 || scalar_of(type) == Scalar::int16;
}
bool is_complex(DType type) { return facts_of(type).real != type; }
const char* name_of(DType type) { return facts_of(type).name; }
DType real_type_of(DType type) { return facts_of(type).real; }
DType complex_type_of(DType type) { return facts_of(type).complex; }

DType working_type(DType type) {
  const DType real = scalar_of(type) == Scalar::float64 ? DType::float64 : DType::float32;
  return is_complex(type) ? complex_type_of(real) : real;
}

void detail::check_pointer_type(const char* name, int number_bytes, DType type) {
  if (number_bytes == 0 || number_bytes == bytes_of(scalar_of(type))) return;
  throw InvalidArgument(fmt::format(
      "{}: the pointer is to numbers of {} bytes, but those of {} have {}. Pass data of that type.",
      name, number_bytes, name_of(type), bytes_of(scalar_of(type))));
}

View::View(void* first, DType type, const Dims& lengths, const Dims& steps, Device where)
    : data(first),
      dtype(type),
      shape(lengths),
      strides(steps.empty() ? lengths : steps),
      device(where) {
  if (!steps.empty()) return;
  // A shape so large that this wraps is refused when a plan checks the view.
  std::uint64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(std::max<std::int64_t>(shape[axis], 1));
  }
}

void View::check_fits(std::size_t count) const {
  const Layout layout = checked_layout(*this, "view");
  const auto bytes = static_cast<std::int64_t>(count) * size_of(dtype);
  if (layout.elements == 0 || (layout.lowest >= 0 && layout.end <= bytes)) return;
  throw InvalidArgument(fmt::format(
      "view: {} reaches elements {} to {}, but its container has {}. Resize that, or change the "
      "shape or the strides.",
      describe(dtype, shape, strides), layout.lowest / size_of(dtype),
      layout.end / size_of(dtype) - 1, count));
}

bool Layout::describes(const View& view) const {
  if (view.dtype != dtype || view.shape != shape || view.strides.size() != shape.size()) {
    return false;
  }
  for (int axis = 0; axis < shape.size() && elements > 0; ++axis) {
    if (shape[axis] > 1 && view.strides[axis] != strides[axis]) return false;
  }
  return true;
}

View parts_of(View view) {
  if (!is_complex(view.dtype)) return view;
  if (view.shape.size() == max_rank) {
    throw InvalidArgument(
        fmt::format("input: it is complex and has {} axes, which leaves none for its two parts. "
                    "Transform each part.",
                    max_rank));
  }
  view.dtype = real_type_of(view.dtype);
  for (std::int64_t& stride : view.strides) stride *= 2;
  view.shape.push_back(2);
  view.strides.push_back(1);
  return view;
}

std::int64_t checked_product(const Dims& lengths, std::string_view name) {
  std::int64_t product = 1;
  bool empty = false;
  for (const std::int64_t length : lengths) {
    if (length < 0) {
      throw InvalidArgument(fmt::format("{}: shape {} has a negative length. Use 0 or more.", name,
                                        to_string(lengths)));
    }
    if (length > size_limit / product) {
      throw InvalidArgument(
          fmt::format("{}: shape {} overflows: it has more than 2^56 elements. Check the lengths.",
                      name, to_string(lengths)));
    }
    empty = empty || length == 0;
    product *= std::max<std::int64_t>(length, 1);
  }
  return empty ? 0 : product;
}

Layout checked_layout(const View& view, std::string_view name) {
  if (view.strides.size() != view.shape.size()) {
    throw InvalidArgument(fmt::format(
        "{}: strides {} do not match shape {}. Give one stride per axis, or none if it is packed.",
        name, to_string(view.strides), to_string(view.shape)));
  }
  Layout layout{view.dtype, view.shape, view.strides, checked_product(view.shape, name)};
  const std::int64_t element_bytes = size_of(view.dtype);
  layout.end = layout.elements == 0 ? 0 : element_bytes;
  for (int axis = 0; axis < view.shape.size(); ++axis) {
    const std::int64_t steps = view.shape[axis] - 1;
    if (steps <= 0 || layout.elements == 0) {
      layout.strides[axis] = 0;
      continue;
    }
    const std::int64_t room = (size_limit - (layout.end - layout.lowest)) / element_bytes / steps;
    if (view.strides[axis] > room || view.strides[axis] < -room) {
      throw InvalidArgument(fmt::format(
          "{}: {} overflows: it spans more than 2^56 bytes. Check the strides, which count "
          "elements.",
          name, describe(view.dtype, view.shape, view.strides)));
    }
    (view.strides[axis] < 0 ? layout.lowest : layout.end) += steps * layout.byte_stride(axis);
  }
  return layout;
}

std::string to_string(const Dims& dims) { return fmt::format("({})", fmt::join(dims, ", ")); }

std::string to_string(Device device) {
  return device.type == Device::Type::cpu ? "cpu" : fmt::format("cuda:{}", device.index);
}

std::string describe(DType type, const Dims& shape, const Dims& strides) {
  return fmt::format("{} {} with strides {}", name_of(type), to_string(shape), to_string(strides));
}

}  // namespace tilefft
