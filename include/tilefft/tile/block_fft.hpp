// The FFT of every line of a tile, by one block, from registers to registers.
// fft_shape.hpp explains the stages.
#pragma once

#include "tilefft/tile/butterfly.hpp"
#include "tilefft/tile/fft_shape.hpp"
#include "tilefft/tile/redistribute.hpp"
#include "tilefft/tile/table.hpp"

namespace tilefft::tile {
namespace detail {

/// The DFT of the points, each times w^r. `powers` is this butterfly's column of the stage's table.
template <class Real, int Radix>
TILEFFT_INLINE void twiddled_butterfly(complex<Real> (&points)[Radix], const complex<Real>* powers,
                                       int row_length) {
  const auto stored = [&](int row) { return load_table(powers + long_index{row} * row_length); };
  if constexpr (is_power_of_two(Radix)) {
    power_of_two_dft<Real, true>(points, stored);
  } else {
    constexpr int base = twiddle_base(Radix);
    complex<Real> w[Radix];
    TILEFFT_UNROLL
    for (int r = 1; r < Radix; ++r) {
      if (r < base || r % base == 0) {
        w[r] = stored(r < base ? r - 1 : base - 2 + r / base);
      } else {
        w[r] = w[r - r % base] * w[r % base];
      }
      points[r] = points[r] * w[r];
    }
    butterfly<Real>(points);
  }
}

template <class Tile>
TILEFFT_INLINE Tile conjugated(Tile tile) {
  TILEFFT_UNROLL
  for (int d = 0; d < Tile::kThreadElementSpaceSize; ++d) {
    tile.thread_buf_[d] = conj(tile.thread_buf_[d]);
  }
  return tile;
}

/// A base, so that a kernel's parameters can name it: nvcc misspells an `fft_shape` there.
template <class Real>
struct holds_complex {
  static_assert(is_same<Real, float> || is_same<Real, double> || is_same<Real, long double>,
                "an FFT's Real is the type of a real part; use float or double");

  using value_type = complex<Real>;
};

/// Refuses in words what `make_fft_shape` has no answer for.
template <int Length, int Lines, int Values>
TILEFFT_INLINE constexpr fft_shape checked_shape(thread_order order) {
  static_assert(Length >= 1, "an FFT's Length is the points in a line; make it 1 or more");
  static_assert(Lines >= 1, "an FFT's Lines is the lines in a tile; make it 1 or more");
  static_assert(Values >= 1, "an FFT's Values is the points in a thread; make it 1 or more");
  constexpr bool fits = long_index{Length} * Lines <= 1 << 24;
  static_assert(fits,
                "an FFT's tile has over 2^24 points, far more than a block's registers hold; take "
                "fewer Lines, or use tilefft::Plan for so long a line");
  constexpr bool is_sized = Length >= 1 && Lines >= 1 && Values >= 1 && fits;
  constexpr int stages = is_sized ? stage_count(Length, Values) : 0;
  static_assert(stages <= max_stages,
                "an FFT has at most 8 stages, and none has a radix above Values; raise Values");
  return is_sized && stages <= max_stages ? make_fft_shape(Length, Lines, Values, order)
                                          : make_fft_shape(1);
}

}  // namespace detail

template <class Real, fft_shape Shape>
class basic_block_fft : public detail::holds_complex<Real> {
  static_assert(is_valid(Shape),
                "fft_shape: give it at least one line and one stage, radices of 1 or more, and "
                "butterflies that divide length / radix");
  static constexpr int last_stage = Shape.stages.size - 1;

  template <int Stage, stage_side Side>
  using stage_distribution = tile_distribution<stage_encoding(Shape, Stage, Side)>;

 public:
  using typename detail::holds_complex<Real>::value_type;
  using real_type = Real;
  /// Both are distributions of a (lines, length) tile in natural order.
  using input_distribution = stage_distribution<0, stage_side::input>;
  using output_distribution = stage_distribution<last_stage, stage_side::output>;
  using input_tile = static_distributed_tensor<value_type, input_distribution>;
  using output_tile = static_distributed_tensor<value_type, output_distribution>;

  static constexpr fft_shape shape = Shape;
  static constexpr int length = Shape.length();
  static constexpr int lines = Shape.lines;
  /// The block needs at least this many threads.
  static constexpr int thread_count = Shape.thread_count();
  /// The values that `shared` and `twiddles` must hold. Never 0, so they can size an array.
  static constexpr int shared_size = last_stage == 0 ? 1 : tile::shared_size(Shape);
  static constexpr int twiddle_count = last_stage == 0 ? 1 : tile::twiddle_count(Shape);

  /// Call once, on the host, and copy the table to global memory.
  TILEFFT_INLINE static constexpr void fill_twiddles(value_type* table) {
    constexpr fft_shape copy = Shape;
    tile::fill_twiddles(copy, table);
  }

  /// Every thread of the block must call it. Each stage after the first is a `redistribute`, with
  /// that function's barriers: other threads may still be reading `shared` on return.
  template <thread_block Block>
  TILEFFT_INLINE static output_tile forward(const Block& block, const input_tile& tile,
                                            value_type* shared, const value_type* twiddles) {
    return run_from<0>(block, tile.thread_buf_, shared, twiddles);
  }

  /// Unscaled: after `forward`, it gives `length` times the input.
  template <thread_block Block>
  TILEFFT_INLINE static output_tile inverse(const Block& block, const input_tile& tile,
                                            value_type* shared, const value_type* twiddles) {
    return detail::conjugated(forward(block, detail::conjugated(tile), shared, twiddles));
  }

 private:
  template <int Stage, class Block, class Buffer>
  TILEFFT_INLINE static output_tile run_from(const Block& block, const Buffer& values,
                                             [[maybe_unused]] value_type* shared,
                                             [[maybe_unused]] const value_type* twiddles) {
    using before = stage_distribution<Stage, stage_side::input>;
    constexpr int radix = Shape.stages[Stage].radix;
    constexpr int done = Shape.done_before(Stage);
    constexpr int table = twiddle_offset(Shape, Stage);

    // In place: a second tile would double the registers of a stage that leaves threads spare.
    static_distributed_tensor<value_type, stage_distribution<Stage, stage_side::output>> results{
        values};
    if (detail::thread_among<thread_count>(block) < before::thread_count) {
      [[maybe_unused]] const int s = before::calculate_index(block.thread())[1] % done;
      TILEFFT_UNROLL
      for (int d = 0; d < before::register_count; d += radix) {
        value_type points[radix];
        TILEFFT_UNROLL
        for (int r = 0; r < radix; ++r) points[r] = results.thread_buf_[d + r];
        if constexpr (Stage > 0) {
          const int own_s = before::register_offset(d)[1] % done;
          detail::twiddled_butterfly(points, twiddles + s + (table + own_s), done);
        } else {
          butterfly<Real>(points);
        }
        TILEFFT_UNROLL
        for (int r = 0; r < radix; ++r) results.thread_buf_[d + r] = points[r];
      }
    }

    if constexpr (Stage == last_stage) {
      return results;
    } else {
      using next = stage_distribution<Stage + 1, stage_side::input>;
      constexpr shared_layout exchange = Shape.stages[Stage].exchange;
      const auto moved = redistribute<next, exchange>(block, results, shared);
      return run_from<Stage + 1>(block, moved.thread_buf_, shared, twiddles);
    }
  }
};

/// The FFT of `Lines` lines of `Length` points, with about `Values` of them in each thread.
template <class Real, int Length, int Lines = 1, int Values = 16,
          thread_order Order = thread_order::along_lines>
using block_fft = basic_block_fft<Real, detail::checked_shape<Length, Lines, Values>(Order)>;

}  // namespace tilefft::tile
