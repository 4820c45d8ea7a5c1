// How a number is stored in a .npy, raw or SigMF file. Integers keep their values.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tilefft/view.hpp"

namespace tilefft::cli {

struct SampleType {
  /// Of one part: "int16".
  std::string_view part_name;
  /// A complex sample has two parts, the real one first.
  std::size_t parts = 1;
  std::size_t part_bytes = 0;
  /// Writes `count` parts to `values`.
  void (*decode)(const char* bytes, std::size_t count, double* values) = nullptr;

  std::size_t bytes() const { return parts * part_bytes; }
  std::string name() const { return (parts == 2 ? "complex " : "") + std::string(part_name); }
  /// As in SciPy, booleans and integers become double and half becomes float.
  DType working_type() const;
};

/// From NumPy's "<i2", "int16" or "complex64", SigMF's "ci16_le", or "cs16" or "s16le" as radio and
/// audio tools spell them. Little-endian unless the name says otherwise.
std::optional<SampleType> sample_type(std::string_view spelling);

}  // namespace tilefft::cli
