// Describes an array where it lies. A view owns nothing.
#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <type_traits>

#include "tilefft/dims.hpp"

struct CUstream_st;

namespace tilefft {

/// Transforms work in the first four. The others are converted on load, and the floating-point
/// ones on store. Their complex forms are pairs of real and imaginary parts.
enum class DType {
  float32,
  float64,
  complex64,
  complex128,
  float16,
  bfloat16,
  int8,
  int16,
  complex_float16,
  complex_bfloat16,
  complex_int8,
  complex_int16
};

/// Bytes per element.
TILEFFT_API std::int64_t size_of(DType type);
TILEFFT_API bool is_complex(DType type);
/// As spelled above.
TILEFFT_API const char* name_of(DType type);

struct Device {
  enum class Type { cpu, cuda };
  Type type = Type::cpu;
  int index = 0;

  bool operator==(const Device&) const = default;
};

constexpr Device cpu() { return {}; }
constexpr Device cuda(int index = 0) { return {Device::Type::cuda, index}; }

/// A `cudaStream_t` or `CUstream`. The CPU ignores it.
using Stream = CUstream_st*;

namespace detail {

/// std::complex, CUDA's float2 and double2, FFTW's two-element arrays and tile::complex.
template <class T, class Real>
concept complex_of = sizeof(T) == 2 * sizeof(Real) &&
                     (std::same_as<T, std::complex<Real>> || std::same_as<T, Real[2]> ||
                      (std::same_as<decltype(T::x), Real> && std::same_as<decltype(T::y), Real>) ||
                      (std::same_as<decltype(T::re), Real> && std::same_as<decltype(T::im), Real>));

template <class T>
constexpr DType dtype_of() {
  if constexpr (std::same_as<T, float>) {
    return DType::float32;
  } else if constexpr (std::same_as<T, double>) {
    return DType::float64;
  } else if constexpr (std::same_as<T, std::int8_t>) {
    return DType::int8;
  } else if constexpr (std::same_as<T, std::int16_t>) {
    return DType::int16;
  } else if constexpr (complex_of<T, float>) {
    return DType::complex64;
  } else {
    static_assert(complex_of<T, double>,
                  "tilefft::View: unknown element type; pass a DType after the pointer");
    return DType::complex128;
  }
}

/// The size of the numbers that a `T*` points to, or 0 if it could stand for any bytes.
template <class T>
constexpr int number_bytes() {
  using Element = std::remove_cv_t<T>;
  if constexpr (std::is_floating_point_v<Element> || std::same_as<Element, std::int16_t>) {
    return sizeof(Element);
  } else if constexpr (complex_of<Element, float> || complex_of<Element, double>) {
    return sizeof(Element) / 2;
  }
  return 0;
}

template <class T>
concept element = std::same_as<T, std::int8_t> ||
    (number_bytes<T>() > 0 && !std::same_as<T, long double>);

/// It holds its elements side by side, and they outlive the expression that names it.
template <class Range>
concept contiguous =
    !std::is_array_v<std::remove_reference_t<Range>> && std::ranges::contiguous_range<Range> &&
    std::ranges::sized_range<Range> && std::ranges::borrowed_range<Range> &&
    element<std::ranges::range_value_t<Range>>;

/// It has what std::mdspan has, and reads its elements as they are stored.
template <class Array>
concept strided = requires(const Array& array) {
  requires element<std::remove_cvref_t<decltype(*array.data_handle())>>;
  requires std::is_pointer_v<std::remove_cvref_t<decltype(array.data_handle())>>;
  array.rank();
  array.extent(0);
  array.stride(0);
  requires !requires { typename Array::reference; }
  || std::is_reference_v<typename Array::reference>;
};

/// Throws unless numbers of that size, or of any for 0, are those of `type`.
TILEFFT_API void check_pointer_type(const char* name, int number_bytes, DType type);

}  // namespace detail

/// A bare pointer that remembers the size of its numbers, so that a `double*` is never read as
/// floats. `Void` is `void` or `const void`.
template <class Void>
struct Pointer {
  Void* address = nullptr;
  int number_bytes = 0;

  Pointer(std::nullptr_t) {}
  template <class T>
  requires std::convertible_to<T*, Void*> Pointer(T* first)
      : address(first), number_bytes(detail::number_bytes<T>()) {}
};

struct TILEFFT_API View {
  /// The element whose indices are all 0, which a negative stride puts above others.
  void* data = nullptr;
  DType dtype = DType::complex64;
  Dims shape;
  /// In elements of `dtype`.
  Dims strides;
  Device device;
  /// Set by a pointer to const. Such a view cannot be an output.
  bool read_only = false;

  View() = default;

  /// Empty `steps` mean packed, with the last axis fastest.
  View(void* first, DType type, const Dims& lengths, const Dims& steps = {}, Device where = {});

  View(const void* first, DType type, const Dims& lengths, const Dims& steps = {},
       Device where = {})
      : View(const_cast<void*>(first), type, lengths, steps, where) {
    read_only = true;
  }

  template <class T>
  requires(detail::number_bytes<T>() > 0)
      View(T* first, DType type, const Dims& lengths, const Dims& steps = {}, Device where = {})
      : View(static_cast<std::conditional_t<std::is_const_v<T>, const void*, void*>>(first), type,
             lengths, steps, where) {
    detail::check_pointer_type("view", detail::number_bytes<T>(), type);
  }

  /// A layout with no data yet, to plan with.
  View(std::nullptr_t, DType type, const Dims& lengths, const Dims& steps = {}, Device where = {})
      : View(static_cast<void*>(nullptr), type, lengths, steps, where) {}

  template <class First, std::same_as<Device> Where>
  View(First first, DType type, const Dims& lengths, Where where)
      : View(first, type, lengths, Dims{}, where) {}

  template <class T>
  View(T* first, const Dims& lengths, const Dims& steps = {}, Device where = {})
      : View(first, detail::dtype_of<std::remove_const_t<T>>(), lengths, steps, where) {}

  template <class T, std::same_as<Device> Where>
  View(T* first, const Dims& lengths, Where where) : View(first, lengths, Dims{}, where) {}

  /// All of a `std::vector`, `std::array` or `std::span`, as one axis.
  template <detail::contiguous Range, std::same_as<Device> Where = Device>
  View(Range&& values, Where where = {})  // NOLINT(bugprone-forwarding-reference-overload)
      : View(std::ranges::data(values), Dims{std::ranges::size(values)}, where) {}

  /// The same with a shape, which must fit in it.
  template <detail::contiguous Range>
  View(Range&& values, const Dims& lengths, const Dims& steps = {}, Device where = {})
      : View(std::ranges::data(values), lengths, steps, where) {
    check_fits(std::ranges::size(values));
  }

  template <detail::contiguous Range, std::same_as<Device> Where>
  View(Range&& values, const Dims& lengths, Where where)
      : View(std::forward<Range>(values), lengths, Dims{}, where) {}

  /// A `std::mdspan`, or anything else with its `data_handle`, `rank`, `extent` and `stride`.
  template <detail::strided Array>
  View(const Array& array, Device where = {}) : View(array.data_handle(), Dims{}, where) {
    for (decltype(array.rank()) axis = 0; axis < array.rank(); ++axis) {
      shape.push_back(static_cast<std::int64_t>(array.extent(axis)));
      strides.push_back(static_cast<std::int64_t>(array.stride(axis)));
    }
  }

  bool operator==(const View&) const = default;

 private:
  void check_fits(std::size_t count) const;
};

}  // namespace tilefft
