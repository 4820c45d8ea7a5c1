// From the C API's structures to the C++ API's. C lets a field hold any number, so each is checked.
#pragma once

#include <span>

#include "api/c/status.hpp"
#include "tilefft/tilefft.hpp"

namespace tilefft::c_api {

void check_constant(std::int64_t value, int first, int last, std::string_view name);

/// The C constants from `first` to `last` are in the order of the enumeration.
template <class Enum>
Enum to_enum(std::int64_t value, int first, int last, std::string_view name) {
  check_constant(value, first, last, name);
  return static_cast<Enum>(value - first);
}

void check_reserved(std::span<const std::uint64_t> reserved, std::string_view name);

/// What `given` points to, or all defaults for NULL.
template <class Fields>
const Fields& or_defaults(const Fields* given, std::string_view name) {
  static constexpr Fields defaults{};
  if (given == nullptr) return defaults;
  check_reserved(given->reserved, name);
  return *given;
}

Dims to_dims(const tilefft_dims* dims, std::string_view name);
tilefft_dims from_dims(const Dims& dims);
Device to_device(std::int32_t device, std::string_view name);
View to_view(const tilefft_view* view, std::string_view name);
Detrend to_detrend(std::int32_t detrend, Detrend otherwise);
Options to_options(const tilefft_options* options);
ConvolutionOptions to_options(const tilefft_convolution_options* options);
Arrays to_arrays(const tilefft_arrays* arrays);

inline Stream to_stream(void* stream) { return static_cast<Stream>(stream); }
inline int to_workers(std::int32_t workers) { return workers == 0 ? 1 : workers; }

}  // namespace tilefft::c_api
