// The core of a prime length by Rader's method (see line/tables/rader.hpp), in place in shared
// memory.
#pragma once

#include "gpu/kernels/pass_kernel.hpp"
#include "tilefft/tile/block_fft.hpp"

namespace tilefft::kernels {

/// The generator to the power of each register's offset.
template <class Distribution>
TILEFFT_INLINE constexpr auto register_powers(int generator, int prime) {
  tile::thread_buffer<unsigned, Distribution::register_count> powers{};
  for (int d = 0; d < Distribution::register_count; ++d) {
    powers[d] = 1;
    int square = generator;
    for (int rest = Distribution::register_offset(d)[1]; rest > 0; rest /= 2) {
      if (rest % 2 == 1) powers[d] = powers[d] * square % prime;
      square = square * square % prime;
    }
  }
  return powers;
}

/// Calls `access(d, line, k)` with the index k that each of the thread's registers stands for.
template <class Distribution, int Generator, class Block, class Complex, class Access>
TILEFFT_INLINE void for_each_permuted(const Block& block, const Complex* powers, unsigned prime,
                                      const Access& access) {
  constexpr auto own = register_powers<Distribution>(Generator, Distribution::get_lengths()[1] + 1);
  if (block.thread() >= Distribution::thread_count) return;
  const auto origin = Distribution::calculate_index(block.thread());
  const unsigned first = Distribution::register_count == prime - 1
                             ? 1
                             : static_cast<unsigned>(tile::load_table(powers + origin[1]).re);
  TILEFFT_UNROLL
  for (int d = 0; d < Distribution::register_count; ++d)
    access(d, origin[0], static_cast<int>(first * own[d] % prime));
}

/// The lines lie one after another in `shared`. Needs a barrier before it and one after.
template <class Site, class Block, class Complex>
TILEFFT_INLINE void rader_core(const Block& block, Complex* shared, const Complex* table) {
  using Fft = tile::basic_block_fft<typename Site::Real, Site::kernel.fft>;
  using SecondFft = tile::basic_block_fft<typename Site::Real, Site::kernel.second_fft>;
  using Bins = typename Fft::output_distribution;
  constexpr int prime = Fft::length + 1;
  constexpr int generator = Site::kernel.generator;
  constexpr int needed = static_cast<int>(Site::kernel.form.core_results());
  constexpr int table_at = Site::kernel.table_at;
  constexpr int second_table_at = Site::kernel.second_table_at();
  constexpr int filter_at = Site::kernel.filter_table_at();
  const Complex* filter = table + filter_at;
  const Complex* powers = filter + Fft::length;

  typename Fft::input_tile input{};
  for_each_permuted<typename Fft::input_distribution, generator>(
      block, powers, prime,
      [&](int d, int line, int k) { input.thread_buf_[d] = shared[line * prime + k]; });
  // Element 0 stays out of the convolution. The thread that gets bin 0 adds it to every result.
  const auto bin = Bins::calculate_index(block.thread());
  const bool has_first = block.thread() < Bins::thread_count && bin[1] == 0;
  const Complex first = has_first ? shared[bin[0] * prime] : Complex{};

  auto spectrum = Fft::forward(block, input, shared, table + table_at);
  const Complex total = first + spectrum.thread_buf_[0];
  tile::update_tile(block, spectrum, [&](auto x, Complex& value) {
    value = value * tile::load_table(filter + x[1]);
  });
  spectrum.thread_buf_[0] = spectrum.thread_buf_[0] + first;

  // A second forward transform reverses the order, so results take the inputs' permutation.
  typename SecondFft::input_tile product;
  tile::shuffle_tile(product, spectrum);
  const auto results = SecondFft::forward(block, product, shared, table + second_table_at);
  block.sync();
  for_each_permuted<typename SecondFft::output_distribution, generator>(
      block, powers, prime, [&](int d, int line, int k) {
        if (needed == prime || k < needed) shared[line * prime + k] = results.thread_buf_[d];
      });
  if (has_first) shared[bin[0] * prime] = total;
}

}  // namespace tilefft::kernels
