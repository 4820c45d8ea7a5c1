// The two FFTs of a convolution. The second takes the stages of the first in reverse, so it starts
// from the registers that the first ends in, and the product between them moves nothing.
// Both are forward transforms: the caller gets the inverse by conjugating or by reversing.
#pragma once

#include "tilefft/tile/block_fft.hpp"

namespace tilefft::tile {

template <class First>
using reversed_fft = basic_block_fft<typename First::real_type, reversed(First::shape)>;

/// Its table is the first's twiddles, and then the second's.
template <class First, class Second = reversed_fft<First>>
class fft_pair : public detail::holds_complex<typename First::real_type> {
  static constexpr int second_table_at = tile::twiddle_count(First::shape);

 public:
  using typename detail::holds_complex<typename First::real_type>::value_type;

  static constexpr int shared_size =
      First::shared_size > Second::shared_size ? First::shared_size : Second::shared_size;
  static constexpr int twiddle_count = second_table_at + tile::twiddle_count(Second::shape);

  TILEFFT_INLINE static constexpr void fill_twiddles(value_type* table) {
    First::fill_twiddles(table);
    Second::fill_twiddles(table + second_table_at);
  }

  template <thread_block Block>
  TILEFFT_INLINE static auto first(const Block& block, const typename First::input_tile& tile,
                                   value_type* shared, const value_type* twiddles) {
    return First::forward(block, tile, shared, twiddles);
  }

  template <thread_block Block>
  TILEFFT_INLINE static auto second(const Block& block, const typename First::output_tile& product,
                                    value_type* shared, const value_type* twiddles) {
    typename Second::input_tile input;
    shuffle_tile(input, product);
    return Second::forward(block, input, shared, twiddles + second_table_at);
  }
};

}  // namespace tilefft::tile
