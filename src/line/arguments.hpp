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

/// How an index operand packs the indices along several axes into one number.
struct IndexFields {
  /// For `Bounds`, packed alike: the first index that exists, and how many do.
  long_index firsts = 0;
  long_index counts = 0;
  /// Where each field starts, and then where the last ends.
  unsigned char bits[17] = {};

  TILEFFT_INLINE constexpr long_index field(long_index packed, int i) const {
    return (packed & ((1LL << bits[i + 1]) - 1)) >> bits[i];
  }

  /// Makes field `i` hold indices up to `largest`, and returns its stride.
  constexpr long_index open(int i, long_index largest) {
    for (bits[i + 1] = bits[i]; largest > 0; largest /= 2) ++bits[i + 1];
    return bits[i] < 63 ? 1LL << bits[i] : 0;
  }

  /// The same, for an axis on which only `count` indices from `first` on exist.
  constexpr long_index bound(int i, long_index largest, long_index first, long_index count) {
    const long_index stride = open(i, largest > first + count ? largest : first + count);
    firsts += first * stride;
    counts += count * stride;
    return stride;
  }
};

/// What the steps of one side need.
template <class Real>
struct ChainArguments {
  tile::complex<Real> factors[max_steps];
  void* user;
  IndexFields index;
};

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

template <class Real>
struct FinishArguments : WideArguments<Real> {
  FinishNumbers finish;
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
