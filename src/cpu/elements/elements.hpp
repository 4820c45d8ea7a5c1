// The loops that move, convert and change elements around a transform, as a table for each
// instruction set. Each takes a block of rows that is small enough to be in cache, so any chain of
// them runs on vectors with no code of its own.
#pragma once

#include "cpu/kernels/kernels.hpp"
#include "line/element.hpp"

namespace tilefft::cpu_backend {

/// Rows whose elements need not be neighbours.
struct Grid {
  char* first;
  std::ptrdiff_t row;
  std::ptrdiff_t column;
  /// To the next, where there are several.
  std::ptrdiff_t plane = 0;

  char* at(std::int64_t down, std::int64_t across) const {
    return first + down * row + across * column;
  }
  Grid from(std::int64_t down, std::int64_t across) const {
    return {at(down, across), row, column, plane};
  }
  Grid transposed() const { return {first, column, row, plane}; }
  Rows rows() const { return {first, row}; }
};

/// Over the even and over the odd reals of a run: their sum, and that of each times its index.
struct Moments {
  double sum[2];
  double weighted[2];
};

/// `level` + `slope` i, at value i of a run. A real run has the same numbers in both parts.
template <class Real>
struct Ramp {
  Weights<Real> level;
  Weights<Real> slope;
};

/// A row that a trend is fitted to: its distance from the centre, and its weight in the slope.
template <class Real>
struct TrendRow {
  std::int64_t index;
  Real distance;
  Real weight;
};

/// Two rows of reals and a row of complex values, of which either is a 2 x 2 matrix times the
/// other. An index of -1 is a row that does not exist.
template <class Real>
struct RowPair {
  std::int32_t first;
  std::int32_t second;
  Real matrix[2][2];
};

/// Value k of a complex line, and reals k and -k of two others, of which either may be null.
template <class Real>
struct Ends {
  Rows values;
  Rows forward;
  Rows backward;
  /// Of the two reals.
  Weights<Real> weights{};
  /// The two parts of a factor for each value, or null.
  const Real* root_re = nullptr;
  const Real* root_im = nullptr;
};

/// A square matrix has its rows padded to a multiple of this.
inline constexpr int matrix_block = 8;
inline constexpr int max_matrix_length = 128;

/// Row j has what element j gives to each result.
template <class Real>
struct Matrix {
  const Real* entries;
  std::int64_t length;
};

/// Blocks of columns, and the bytes from one to the next on either side.
struct Blocks {
  std::int64_t count = 1;
  std::ptrdiff_t from = 0;
  std::ptrdiff_t to = 0;
};

template <class Real>
struct ElementKernels {
  /// `to` may be `from` or `other`, where their elements have one size.
  using Map = void (*)(Rows from, Rows to, Extent, Rows other);

  /// The reals in a vector.
  int lanes;

  /// These count columns in reals. There is no `encode` to integers.
  Map decode[scalar_count];
  Map encode[scalar_count];
  Map copy;
  Map add;
  Map absolute;
  Map square;
  /// By the real at the same place, and by the first of each row.
  Map multiply[2];
  Map conjugate;
  /// The same for complex values and factors.
  Map multiply_complex[2];
  /// Adds conj(`from`) `other` to `to`.
  Map add_crossed;
  Map add_squares;

  /// These count columns in values.
  Map multiply_by_reals;
  Map widen;
  Map real_part;
  Map sum_of_parts;
  Map magnitude;
  Map squared_magnitude;
  Map angle;
  Map sign;

  /// By the logarithm of an element's bytes. To transpose, it has at least 4.
  void (*move_each[5])(const Grid& from, const Grid& to, Extent);
  void (*transpose[5])(Rows from, Rows to, Extent);

  /// `settle` of line/sums.hpp.
  void (*settle)(Real* totals, Real* rests, std::int64_t count, Real shrink);

  /// Of `count` values with that many `parts`, less the first value.
  Moments (*moments[2])(const Real* reals, std::int64_t count, int parts);
  /// Subtracts a level, or a whole ramp, and then multiplies by a real `taper`, which may be null.
  void (*subtract[2])(const Real* from, Real* to, std::int64_t count, int parts, const Ramp<Real>&,
                      const Real* taper);

  /// In place, on that many columns of reals.
  void (*detrend_columns)(Rows, std::int64_t columns, std::span<const TrendRow<Real>>);

  /// Between rows of reals and as many rows of complex values as there are pairs.
  void (*join_rows)(Rows reals, Rows values, Extent, const RowPair<Real>* pairs);
  void (*part_rows)(Rows values, Rows reals, Extent, const RowPair<Real>* pairs);
  /// From the reals to the values, and back. The second of each takes every other real.
  void (*join_ends[2])(const Ends<Real>&, Extent);
  void (*part_ends[2])(const Ends<Real>&, Extent);
  /// Real k of `to`, times the sign, is real -k of `from`.
  void (*reverse)(Rows from, Rows to, Extent, Real sign);
  /// Of `count` rows that are lines, and of `count` columns. `to` may be `from`.
  void (*multiply_lines)(const Matrix<Real>&, Rows from, Rows to, std::int64_t count);
  void (*multiply_columns)(const Matrix<Real>&, Rows from, Rows to, std::int64_t count,
                           const Blocks&);
};

/// Those of the widest of the `available_kernels`.
template <class Real>
const ElementKernels<Real>& element_kernels();

template <class Real>
const ElementKernels<Real>& baseline_elements();
template <class Real>
const ElementKernels<Real>& avx2_elements();
template <class Real>
const ElementKernels<Real>& avx512_elements();

}  // namespace tilefft::cpu_backend
