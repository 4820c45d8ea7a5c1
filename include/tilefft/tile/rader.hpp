// A block FFT of a prime length p, around an inner FFT of p - 1.
//
// The indices from 1 to p - 1 are the powers of a generator, and in that order the transform is a
// cyclic convolution (Rader, 1968): half the length that Bluestein's method needs. It pays for a
// permutation on each side, so it works on lines that lie in shared memory. It is at its worst
// where p - 1 has a large prime factor itself.
#pragma once

#include "tilefft/tile/fft_pair.hpp"
#include "tilefft/tile/host_tables.hpp"
#include "tilefft/tile/modular.hpp"

namespace tilefft::tile {
namespace detail {

/// The generator to the power of each register's offset along the line.
template <class Distribution>
TILEFFT_INLINE constexpr auto register_powers(unsigned prime) {
  const unsigned generator = generator_of(prime);
  thread_buffer<unsigned, Distribution::register_count> powers{};
  for (int d = 0; d < Distribution::register_count; ++d)
    powers[d] = power_modulo(generator, Distribution::register_offset(d)[1], prime);
  return powers;
}

/// Calls `access(d, line, k)` with the index k that each of the thread's registers stands for.
template <class Distribution, unsigned Prime, class Block, class Complex, class Access>
TILEFFT_INLINE void for_each_permuted(const Block& block, const Complex* powers,
                                      const Access& access) {
  constexpr auto own = register_powers<Distribution>(Prime);
  if (block.thread() >= Distribution::thread_count) return;
  const auto origin = Distribution::calculate_index(block.thread());
  const unsigned first = Distribution::register_count == Prime - 1
                             ? 1
                             : static_cast<unsigned>(load_table(powers + origin[1]).re);
  TILEFFT_UNROLL
  for (int d = 0; d < Distribution::register_count; ++d)
    access(d, origin[0], static_cast<int>(first * own[d] % Prime));
}

/// No threads divide a prime, so each takes one more element than it has in the inner FFT.
TILEFFT_INLINE constexpr encoding rader_encoding(const fft_shape& inner) {
  const int threads = inner.thread_count() / inner.lines;
  const bool along = inner.stages[0].order == thread_order::along_lines;
  encoding code;
  code.h_lengths.push_back({inner.lines});
  code.h_lengths.push_back({inner.length() / threads + 1, threads});
  code.p_majors.push_back({along ? 1 : 2, along ? 2 : 1});
  code.p_minors.push_back({along ? 0 : 1, along ? 1 : 0});
  code.y_majors = {2};
  code.y_minors = {0};
  return code;
}

}  // namespace detail

/// The transform alone, for lines that are in shared memory already. Only the first `Results` of
/// each line are written.
template <class Inner, int Results = Inner::length + 1, class Second = reversed_fft<Inner>>
class shared_rader_fft : public detail::holds_complex<typename Inner::real_type> {
  static_assert(Inner::length < 65535 && is_prime(Inner::length + 1),
                "Rader's method is for a prime length below 65536, around an inner FFT that is one "
                "shorter; use bluestein_fft for any other");
  using ffts = fft_pair<Inner, Second>;

 public:
  using typename detail::holds_complex<typename Inner::real_type>::value_type;

  static constexpr int length = Inner::length + 1;
  static constexpr int lines = Inner::lines;
  static constexpr int thread_count = Inner::thread_count;
  static constexpr int shared_size =
      lines * length > ffts::shared_size ? lines* length : ffts::shared_size;
  /// The inner FFTs' twiddles, the filter's spectrum and the generator's powers.
  static constexpr int twiddle_count = ffts::twiddle_count + 2 * Inner::length;

#ifndef __CUDACC_RTC__
  /// Call once, on the host, and copy the table to global memory.
  static void fill_twiddles(value_type* table) {
    ffts::fill_twiddles(table);
    fill_rader_tables(length, table + ffts::twiddle_count, host_spectrum<Inner>);
  }
#endif

  /// The lines lie end to end from the start of `shared`. Every thread of the block must call it,
  /// with a barrier before it and one after.
  template <thread_block Block>
  TILEFFT_INLINE static void forward_in_place(const Block& block, value_type* shared,
                                              const value_type* twiddles) {
    forward_from(
        block, shared, twiddles, [](int line) { return line * length; },
        [&](int line, int k, const value_type& result) {
          if (Results == length || k < Results) shared[line * length + k] = result;
        });
  }

  /// The same for lines that start at `start(line)`. It calls `write(line, k, result)` once no
  /// thread reads `shared` any more.
  template <thread_block Block, class Start, class Write>
  TILEFFT_INLINE static void forward_from(const Block& block, value_type* shared,
                                          const value_type* twiddles, const Start& start,
                                          const Write& write) {
    using bins = typename Inner::output_distribution;
    const value_type* filter = twiddles + ffts::twiddle_count;
    const value_type* powers = filter + Inner::length;

    typename Inner::input_tile input{};
    detail::for_each_permuted<typename Inner::input_distribution, length>(
        block, powers,
        [&](int d, int line, int k) { input.thread_buf_[d] = shared[start(line) + k]; });
    // Element 0 stays out of the convolution. The thread that gets bin 0 adds it to every result.
    const auto bin = bins::calculate_index(block.thread());
    const bool has_first = block.thread() < bins::thread_count && bin[1] == 0;
    const value_type first = has_first ? shared[start(bin[0])] : value_type{};

    auto spectrum = ffts::first(block, input, shared, twiddles);
    const value_type total = first + spectrum.thread_buf_[0];
    update_tile(block, spectrum,
                [&](auto x, value_type& value) { value = value * load_table(filter + x[1]); });
    spectrum.thread_buf_[0] = spectrum.thread_buf_[0] + first;

    // A second forward transform reverses the order, so results take the inputs' permutation.
    const auto results = ffts::second(block, spectrum, shared, twiddles);
    block.sync();
    detail::for_each_permuted<typename Second::output_distribution, length>(
        block, powers, [&](int d, int line, int k) { write(line, k, results.thread_buf_[d]); });
    if (has_first) write(bin[0], 0, total);
  }
};

/// The same from registers to registers. Tiles are a little longer than the lines: what is past
/// `length` is ignored, and comes out as zero.
template <class Inner>
class basic_rader_fft : public shared_rader_fft<Inner> {
  using base = shared_rader_fft<Inner>;

 public:
  using typename detail::holds_complex<typename Inner::real_type>::value_type;
  using input_distribution = tile_distribution<detail::rader_encoding(Inner::shape)>;
  using output_distribution = input_distribution;
  using input_tile = static_distributed_tensor<value_type, input_distribution>;
  using output_tile = input_tile;

  /// Every thread of the block must call it. Others may still be reading `shared` on return.
  template <thread_block Block>
  TILEFFT_INLINE static output_tile forward(const Block& block, const input_tile& tile,
                                            value_type* shared, const value_type* twiddles) {
    block.sync();
    visit_tile(block, tile, [&](auto x, const value_type& value) {
      if (x[1] < base::length) shared[x[0] * base::length + x[1]] = value;
    });
    block.sync();
    base::forward_in_place(block, shared, twiddles);
    block.sync();
    return generate_tile<value_type, output_distribution>(block, [&](auto x) {
      return x[1] < base::length ? shared[x[0] * base::length + x[1]] : value_type{};
    });
  }

  /// Unscaled: after `forward`, it gives `length` times the input.
  template <thread_block Block>
  TILEFFT_INLINE static output_tile inverse(const Block& block, const input_tile& tile,
                                            value_type* shared, const value_type* twiddles) {
    return detail::conjugated(forward(block, detail::conjugated(tile), shared, twiddles));
  }
};

/// The FFT of `Lines` lines of a prime `Length`.
template <class Real, int Length, int Lines = 1, int Values = 16,
          thread_order Order = thread_order::along_lines>
using rader_fft = basic_rader_fft<block_fft<Real, Length - 1, Lines, Values, Order>>;

}  // namespace tilefft::tile
