// The run-time part of a pass: pointers, strides, counts and factors.
// It comes in two widths, because a launch pays for every byte: most passes need only two operands
// and a few batch axes. Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/form.hpp"
#include "tilefft/tile/complex.hpp"

namespace tilefft {

/// The most axes that one pass transforms.
inline constexpr int max_pass_axes = 3;
inline constexpr int narrow_operands = 2;
inline constexpr int narrow_batch_axes = 3;
inline constexpr int wide_batch_axes = 16;

/// A byte offset, or a byte stride, in each operand.
template <int Operands>
struct BasicOffsets {
  long_index at[Operands] = {};

  /// Operands that are left out read as 0.
  TILEFFT_INLINE constexpr long_index operator[](int operand) const {
    return operand < Operands ? at[operand] : 0;
  }

  TILEFFT_INLINE constexpr BasicOffsets plus(long_index steps, const BasicOffsets& stride) const {
    BasicOffsets sum;
    TILEFFT_UNROLL
    for (int operand = 0; operand < Operands; ++operand)
      sum.at[operand] = at[operand] + steps * stride.at[operand];
    return sum;
  }

  constexpr bool operator==(const BasicOffsets&) const = default;
};

template <int Operands>
struct BasicBatchAxis {
  long_index length = 1;
  BasicOffsets<Operands> stride;
};

/// The items of a pass, numbered so that neighbours in number are near in memory. An item is a
/// line, or a plane or a brick if the pass has several axes.
template <int Operands, int Axes>
struct BasicBatch {
  long_index count = 1;
  BasicOffsets<Operands> origin;
  /// Fastest first, and never empty.
  tile::list<BasicBatchAxis<Operands>, Axes> axes;

  TILEFFT_INLINE constexpr BasicOffsets<Operands> offsets_of(long_index item) const {
    BasicOffsets<Operands> offsets = origin;
    auto rest = static_cast<unsigned long long>(item);
    TILEFFT_NO_UNROLL
    for (int i = 0; i + 1 < axes.size; ++i) {
      const auto length = static_cast<unsigned long long>(axes[i].length);
      offsets = offsets.plus(static_cast<long_index>(rest % length), axes[i].stride);
      rest /= length;
    }
    return offsets.plus(static_cast<long_index>(rest), axes[axes.size - 1].stride);
  }
};

using Offsets = BasicOffsets<Operand::count>;
using BatchAxis = BasicBatchAxis<Operand::count>;
using Batch = BasicBatch<Operand::count, wide_batch_axes>;

/// The inverse is the forward transform between two conjugations, so one kernel serves both. The
/// first pass of a job does the one, and the last does the other with the norm.
template <class Real>
struct PassFactors {
  Real read_imaginary = 1;
  Real write_real = 1;
  Real write_imaginary = 1;
};

/// What the steps of one side need.
template <class Real>
struct ChainArguments {
  tile::complex<Real> factors[max_steps];
  void* user;
  unsigned char index_bits[17];
};

/// The part of a callback's index along one axis.
TILEFFT_INLINE constexpr long_index index_field(long_index fields, const unsigned char* index_bits,
                                                int axis) {
  return (fields & ((1LL << index_bits[axis + 1]) - 1)) >> index_bits[axis];
}

template <class Real, int Operands, int Axes>
struct BasicArguments {
  using Offsets = BasicOffsets<Operands>;

  char* bases[Operands];
  /// The twiddles, on a GPU.
  const tile::complex<Real>* table;

  PassFactors<Real> factors;
  /// See `Launch::backwards`.
  bool backwards;
  /// Along each axis that the pass transforms.
  Offsets strides[max_pass_axes];
  BasicBatch<Operands, Axes> batch;
};

template <class Real>
using NarrowArguments = BasicArguments<Real, narrow_operands, narrow_batch_axes>;

template <class Real>
struct WideArguments : BasicArguments<Real, Operand::count, wide_batch_axes> {
  ChainArguments<Real> load;
  ChainArguments<Real> store;
};

/// For a pass that sums, whose `batch` holds one item for each line of the sink.
template <class Real>
struct SumArguments : WideArguments<Real> {
  /// The lines of one item.
  Batch terms;
  /// A power of two that keeps the sum behind a mean as small as that mean.
  Real shrink;
  /// From the sum to the sink.
  PassFactors<Real> sum_factors;
  /// A sum can take several launches. Between them it waits in `carried`.
  bool first;
  bool last;
  void* carried;

  /// On a GPU an item's terms are dealt among `parts` accumulators, each with a line of `partial`
  /// sums. They are numbered by `side_by_side` items, then by part, then by the other items.
  long_index parts;
  long_index side_by_side;
  void* partial;
  /// How many threads add up the parts of one bin.
  int adders;
};

}  // namespace tilefft
