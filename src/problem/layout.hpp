// A view without its pointer: checked, and measured in bytes.
#pragma once

#include <string>
#include <string_view>

#include "line/element.hpp"
#include "tilefft/view.hpp"

namespace tilefft {

/// No count of elements or bytes may pass this. It leaves room to add a few without overflow.
inline constexpr std::int64_t size_limit = std::int64_t{1} << 56;

struct Layout {
  DType dtype = DType::complex64;
  Dims shape;
  /// In elements. An axis of length 1, whose stride means nothing, has stride 0.
  Dims strides;
  std::int64_t elements = 0;
  /// The bytes touched lie in [lowest, end), counted from the first element.
  std::int64_t lowest = 0;
  std::int64_t end = 0;

  std::int64_t byte_stride(std::int64_t axis) const { return strides[axis] * size_of(dtype); }
  bool describes(const View& view) const;
};

/// `name` is the argument that an error blames.
Layout checked_layout(const View& view, std::string_view name);

/// For comparing layouts.
inline View without_data(View view) {
  view.data = nullptr;
  view.read_only = false;
  return view;
}

/// The real and imaginary parts of a complex view, along a new last axis.
View parts_of(View view);

/// The product of `lengths`, which must not pass `size_limit` even if one of them is 0.
std::int64_t checked_product(const Dims& lengths, std::string_view name);

Scalar scalar_of(DType type);
bool is_integer(DType type);
/// The type of an element's real part.
DType real_type_of(DType type);
/// The complex type with the same precision.
DType complex_type_of(DType type);
/// Of a compute type, which is float32 or float64.
inline DType real_type(Scalar compute) {
  return compute == Scalar::float64 ? DType::float64 : DType::float32;
}

/// Calls `use.operator()<Real>()` with the compute type.
decltype(auto) with_real(Scalar compute, const auto& use) {
  return compute == Scalar::float64 ? use.template operator()<double>()
                                    : use.template operator()<float>();
}

/// Float for a narrow type, real or complex as that is.
DType working_type(DType type);

/// "(2, 3, 4)"
std::string to_string(const Dims& dims);
/// "cuda:0"
std::string to_string(Device device);
/// "complex64 (2, 3) with strides (3, 1)"
std::string describe(DType type, const Dims& shape, const Dims& strides);

}  // namespace tilefft
