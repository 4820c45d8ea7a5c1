// The arguments of the kernels whose length is a run-time value.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/arguments.hpp"
#include "line/trend_pieces.hpp"

namespace tilefft {

/// Of a block. Each thread then has the registers for a butterfly of the largest radix.
TILEFFT_INLINE constexpr int any_length_threads(int real_bytes) { return 4096 / real_bytes; }
inline constexpr int any_length_radix = 16;

/// Divides by multiplying. It is exact while both numbers are at most 2^15, and the divisor is
/// not 1.
struct Divisor {
  unsigned multiplier = 0;

  static constexpr Divisor of(unsigned divisor) { return {divisor > 1 ? ~0U / divisor + 1 : 0}; }
  TILEFFT_INLINE constexpr int into(unsigned number) const {
    return static_cast<int>(static_cast<unsigned long long>(number) * multiplier >> 32);
  }
};

/// The points of its butterflies are `span` apart, which in shared memory is `pitch`.
struct AnyLengthStage {
  int radix = 1;
  int span = 1;
  Divisor by_span{};
  int pitch = 1;
  /// Where its twiddles start, and how many a row has, on the way down and on the way up.
  int twiddles_at[2] = {};
  int row_lengths[2] = {};
};

/// How a block's threads share its lines as they read or write one side. All are powers of two.
struct ThreadOrder {
  /// The logarithm of the lines that neighbouring threads take side by side.
  int interleave_bits = 0;
  /// If the side has the twiddle of a four-step line: 1 over its period.
  Fraction reciprocal{};
};

struct AnyLengthShape {
  /// `LineForm::core_length`, `core_inputs` and `result_count`.
  int length = 1;
  int inputs = 1;
  int results = 1;
  /// The core's length, or more for a convolution with a chirp.
  int padded = 1;
  bool chirped = false;
  tile::list<AnyLengthStage, 8> stages{};
  /// The logarithms of a block's lines, and of the threads of each.
  int line_bits = 0;
  int thread_bits = 0;
  ThreadOrder source{};
  ThreadOrder sink{};

  /// Against bank conflicts, gaps follow each butterfly of the last stage, each span of the first
  /// and each line.
  Divisor by_last_radix{};
  int run_gap = 0;
  int span_gap = 0;
  int line_pitch = 1;
  /// Of the plain copies that follow the lines, in the kernels of any_job.hpp.
  int copy_pitch = 0;
  /// Where the lines' offsets follow, in complex values.
  int offsets_at = 0;

  /// In the table, after the line's roots and the twiddles: any chirp's spectrum and the chirp.
  int chirp_spectrum_at = 0;
  int chirp_at = 0;
  /// And then, as integers, where each bin of the core's spectrum lies in a line.
  int places_at = 0;

  TrendPieces trend_pieces{};

  TILEFFT_INLINE constexpr int lines() const { return 1 << line_bits; }
  TILEFFT_INLINE constexpr int line_threads() const { return 1 << thread_bits; }
  TILEFFT_INLINE constexpr int threads() const { return lines() * line_threads(); }

  /// Where point `i` lies in a line.
  TILEFFT_INLINE constexpr int place_of(int i) const {
    return i + run_gap * by_last_radix.into(i) + span_gap * stages.items[0].by_span.into(i);
  }
};

template <class Real>
struct AnyLengthArguments : WideArguments<Real> {
  LineForm form;
  AnyLengthShape shape;
};

/// The class of a form is the form with only so much of each number as changes a kernel's code.
/// An arc's count `is_all` if nothing is padded or cropped. Below `long_number`, 32 bits will do.
enum NumberClass : long_index { is_zero, is_short, is_long, is_all };
inline constexpr long_index long_number = 1 << 28;

/// Calls `visit(number, same number of other)` for each that has a class, and copies the others.
template <class Visit>
TILEFFT_INLINE constexpr void for_each_number(LineSide& side, const LineSide& other,
                                              const Visit& visit) {
  const auto visit_run = [&](Run& run, const Run& same) {
    visit(run.first, same.first);
    visit(run.count, same.count);
    visit(run.at, same.at);
  };
  visit_run(side.arc.head, other.arc.head);
  visit_run(side.arc.wrapped, other.arc.wrapped);
  visit_run(side.map.arc.head, other.map.arc.head);
  visit_run(side.map.arc.wrapped, other.map.arc.wrapped);
  visit(side.map.circle, other.map.circle);
  visit(side.map.length, other.map.length);
  visit(side.map.step, other.map.step);
  visit(side.map.halved, other.map.halved);
  visit(side.map.chirped, other.map.chirped);
  visit(side.roots.range, other.roots.range);
  side.map.half_reciprocal = other.map.half_reciprocal;
  side.roots.low_bits = other.roots.low_bits;
  side.roots.period = other.roots.period;
}

template <class Visit>
TILEFFT_INLINE constexpr void for_each_number(LineForm& form, const LineForm& other,
                                              const Visit& visit) {
  form.length = other.length;
  visit(form.filter_map.step, other.filter_map.step);
  visit(form.filter_map.mirror, other.filter_map.mirror);
  for_each_number(form.source, other.source, visit);
  for_each_number(form.sink, other.sink, visit);
}

}  // namespace tilefft
