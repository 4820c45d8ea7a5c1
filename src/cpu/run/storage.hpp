// Between elements as they are stored, in any type and at any strides, and rows of floats or
// doubles that vectors can work on.
#pragma once

#include "cpu/elements/elements.hpp"
#include "line/form.hpp"

namespace tilefft::cpu_backend {

/// How elements are stored.
struct Format {
  Scalar scalar;
  /// 1 for reals, and 2 for complex values.
  int parts;

  std::ptrdiff_t bytes() const { return std::ptrdiff_t{parts} * bytes_of(scalar); }
  /// Whether it has to be converted.
  bool is_narrow() const { return bytes_of(scalar) < 4; }
};

inline Format format_of(const LineSide& side) { return {side.scalar, side.real ? 1 : 2}; }

template <class Real>
Format own_format(int parts) {
  return {sizeof(Real) == 4 ? Scalar::float32 : Scalar::float64, parts};
}

/// Whether the elements of each row are neighbours.
inline bool is_dense(const Grid& grid, std::ptrdiff_t bytes, Extent extent) {
  return grid.column == bytes || extent.columns == 1;
}

/// Rows that a kernel reads or writes, and the bytes of each element: 0 if it takes one for a row.
struct Plane {
  Rows rows{nullptr, 0};
  std::ptrdiff_t bytes = 0;
};

/// Runs a kernel that counts `unit` columns to an element. Rows with no gaps are taken as one.
template <class Map>
void map_planes(Map kernel, int unit, const Plane& from, const Plane& to, Extent extent,
                const Plane& other = {}) {
  const auto has_no_gaps = [&](const Plane& plane) {
    return plane.rows.stride == extent.columns * plane.bytes;
  };
  if (has_no_gaps(from) && has_no_gaps(to) && has_no_gaps(other))
    extent = {1, extent.rows * extent.columns};
  kernel(from.rows, to.rows, {extent.rows, extent.columns * unit}, other.rows);
}

/// A narrow type that is not dense passes through `spare`, which has room for the converted rows.
template <class Real>
void fetch_elements(const ElementKernels<Real>& kernels, const Grid& from, Format format, Rows to,
                    Extent extent, char* spare);
template <class Real>
void put_elements(const ElementKernels<Real>& kernels, Rows from, const Grid& to, Format format,
                  Extent extent, char* spare);

/// Sets elements of that many bytes to 0. Either the rows or the columns are dense.
void clear_elements(const Grid& grid, std::ptrdiff_t bytes, Extent extent);

}  // namespace tilefft::cpu_backend
