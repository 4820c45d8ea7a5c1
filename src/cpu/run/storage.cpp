#include "cpu/run/storage.hpp"

#include <bit>
#include <cstdlib>
#include <cstring>

namespace tilefft::cpu_backend {
namespace {

Extent transposed(Extent extent) { return {extent.columns, extent.rows}; }

Grid dense_grid(Rows rows, std::ptrdiff_t bytes) { return {rows.first, rows.stride, bytes}; }

bool runs_down(const Grid& grid, std::ptrdiff_t bytes, Extent extent) {
  return grid.row == bytes && extent.rows > 1;
}

/// One of the two is dense, and `scattered` is the other.
template <class Real>
void move_elements(const ElementKernels<Real>& kernels, const Grid& from, const Grid& to,
                   const Grid& scattered, std::ptrdiff_t bytes, Extent extent) {
  const int size = std::countr_zero(static_cast<unsigned>(bytes));
  if (bytes >= 4 && runs_down(scattered, bytes, extent)) {
    if (&scattered == &to)
      return kernels.transpose[size](from.rows(), to.transposed().rows(), extent);
    return kernels.transpose[size](from.transposed().rows(), to.rows(), transposed(extent));
  }
  // The inner loop follows the memory, unless that would make it very short.
  constexpr std::int64_t short_run = 8;
  const bool goes_down = std::min(extent.rows, extent.columns) < short_run
                             ? extent.rows > extent.columns
                             : std::abs(scattered.row) < std::abs(scattered.column);
  goes_down ? kernels.move_each[size](from.transposed(), to.transposed(), transposed(extent))
            : kernels.move_each[size](from, to, extent);
}

}  // namespace

template <class Real>
void fetch_elements(const ElementKernels<Real>& kernels, const Grid& from, Format format, Rows to,
                    Extent extent, char* spare) {
  const std::ptrdiff_t stored = format.bytes();
  const std::ptrdiff_t own = own_format<Real>(format.parts).bytes();
  const auto convert = [&](Rows in, Rows out, Extent all) {
    map_planes(format.is_narrow() ? kernels.decode[static_cast<int>(format.scalar)] : kernels.copy,
               format.parts, {in, stored}, {out, own}, all);
  };
  if (is_dense(from, stored, extent)) return convert(from.rows(), to, extent);
  if (!format.is_narrow())
    return move_elements(kernels, from, dense_grid(to, own), from, own, extent);
  if (runs_down(from, stored, extent)) {
    const Grid converted{spare, own, extent.rows * own};
    convert(from.transposed().rows(), converted.transposed().rows(), transposed(extent));
    return move_elements(kernels, converted, dense_grid(to, own), converted, own, extent);
  }
  const Grid gathered{spare, extent.columns * stored, stored};
  move_elements(kernels, from, gathered, from, stored, extent);
  convert(gathered.rows(), to, extent);
}

template <class Real>
void put_elements(const ElementKernels<Real>& kernels, Rows from, const Grid& to, Format format,
                  Extent extent, char* spare) {
  const std::ptrdiff_t stored = format.bytes();
  const std::ptrdiff_t own = own_format<Real>(format.parts).bytes();
  const auto convert = [&](Rows in, Rows out, Extent all) {
    map_planes(format.is_narrow() ? kernels.encode[static_cast<int>(format.scalar)] : kernels.copy,
               format.parts, {in, own}, {out, stored}, all);
  };
  if (is_dense(to, stored, extent)) return convert(from, to.rows(), extent);
  if (!format.is_narrow())
    return move_elements(kernels, dense_grid(from, own), to, to, own, extent);
  if (runs_down(to, stored, extent)) {
    const Grid turned{spare, own, extent.rows * own};
    move_elements(kernels, dense_grid(from, own), turned, turned, own, extent);
    return convert(turned.transposed().rows(), to.transposed().rows(), transposed(extent));
  }
  const Grid converted{spare, extent.columns * stored, stored};
  convert(from, converted.rows(), extent);
  move_elements(kernels, converted, to, to, stored, extent);
}

void clear_elements(const Grid& grid, std::ptrdiff_t bytes, Extent extent) {
  if (extent.rows <= 0 || extent.columns <= 0) return;
  const bool is_along = grid.column == bytes;
  const Rows rows = (is_along ? grid : grid.transposed()).rows();
  if (!is_along) extent = transposed(extent);
  for (std::int64_t row = 0; row < extent.rows; ++row)
    std::memset(rows[row], 0, extent.columns * bytes);
}

template void fetch_elements(const ElementKernels<float>&, const Grid&, Format, Rows, Extent,
                             char*);
template void fetch_elements(const ElementKernels<double>&, const Grid&, Format, Rows, Extent,
                             char*);
template void put_elements(const ElementKernels<float>&, Rows, const Grid&, Format, Extent, char*);
template void put_elements(const ElementKernels<double>&, Rows, const Grid&, Format, Extent, char*);

}  // namespace tilefft::cpu_backend
