// A block FFT of any length, around an inner FFT of a convenient one.
//
// Bluestein's identity, j k = (j^2 + k^2 - (k - j)^2) / 2, makes the transform a convolution with a
// chirp, between two products with that chirp. The convolution may be padded at will. It costs two
// inner FFTs of at least twice the length, and never leaves the registers but for their exchanges.
#pragma once

#include "tilefft/tile/fft_pair.hpp"
#include "tilefft/tile/host_tables.hpp"

namespace tilefft::tile {

/// Tiles are as long as `Inner`'s. Only the first `Inputs` points of a line are read, and the
/// results from `Results` on are zero; fewer of either allow a shorter `Inner`.
template <class Inner, int Length, int Inputs = Length, int Results = Length,
          class Second = reversed_fft<Inner>>
class basic_bluestein_fft : public detail::holds_complex<typename Inner::real_type> {
  static_assert(Length >= 1, "an FFT's Length is the points in a line; make it 1 or more");
  static_assert(Inputs >= 0 && Inputs <= Length && Results >= 0 && Results <= Length,
                "Bluestein's Inputs and Results count points of a line; keep them within Length");
  static_assert(Inner::length >= Inputs + Results - 1 && Inner::length >= Inputs &&
                    Inner::length >= Results,
                "Bluestein's convolution would wrap round; use an inner FFT of at least "
                "2 Length - 1 points, or Inputs + Results - 1");
  using ffts = fft_pair<Inner, Second>;

 public:
  using typename detail::holds_complex<typename Inner::real_type>::value_type;
  using input_distribution = typename Inner::input_distribution;
  using output_distribution = typename Second::output_distribution;
  using input_tile = typename Inner::input_tile;
  using output_tile = typename Second::output_tile;

  static constexpr int length = Length;
  static constexpr int lines = Inner::lines;
  static constexpr int thread_count = Inner::thread_count;
  static constexpr int shared_size = ffts::shared_size;
  /// The inner FFTs' twiddles, the filter's spectrum and the chirp.
  static constexpr int twiddle_count =
      ffts::twiddle_count + Inner::length + Inputs + (Results > Inputs ? Results - Inputs : 0);

#ifndef __CUDACC_RTC__
  /// Call once, on the host, and copy the table to global memory.
  static void fill_twiddles(value_type* table) {
    ffts::fill_twiddles(table);
    fill_bluestein_tables(
        Length, Inputs, Results, Inner::length, table + ffts::twiddle_count,
        [](long_index k) { return root_of_unity<double>(k, 2 * long_index{Length}); },
        host_spectrum<Inner>);
  }
#endif

  /// Every thread of the block must call it. Others may still be reading `shared` on return.
  template <thread_block Block>
  TILEFFT_INLINE static output_tile forward(const Block& block, input_tile tile, value_type* shared,
                                            const value_type* twiddles) {
    const value_type* filter = twiddles + ffts::twiddle_count;
    const value_type* chirp = filter + Inner::length;
    update_tile(block, tile, [&](auto x, value_type& value) {
      value = x[1] < Inputs ? value * load_table(chirp + x[1]) : value_type{};
    });
    auto spectrum = ffts::first(block, tile, shared, twiddles);
    update_tile(block, spectrum, [&](auto x, value_type& value) {
      value = conj(value * load_table(filter + x[1]));
    });
    output_tile results = ffts::second(block, spectrum, shared, twiddles);
    update_tile(block, results, [&](auto x, value_type& value) {
      value = x[1] < Results ? conj(value) * load_table(chirp + x[1]) : value_type{};
    });
    return results;
  }

  /// Unscaled: after `forward`, it gives `length` times the input.
  template <thread_block Block>
  TILEFFT_INLINE static output_tile inverse(const Block& block, const input_tile& tile,
                                            value_type* shared, const value_type* twiddles) {
    return detail::conjugated(forward(block, detail::conjugated(tile), shared, twiddles));
  }
};

/// The FFT of `Lines` lines of any `Length`, around the least power of two that will do.
template <class Real, int Length, int Lines = 1, int Values = 16,
          thread_order Order = thread_order::along_lines>
using bluestein_fft = basic_bluestein_fft<
    block_fft<Real, (Length > 1 ? 4 << detail::log2_of(Length - 1) : Length), Lines, Values, Order>,
    Length>;

}  // namespace tilefft::tile
