// Fills in the table of one instruction set. `Target` has its name, its vectors' `bytes` (0 for one
// value) and the count of its `registers`.
#pragma once

#include "cpu/kernels/direct.hpp"
#include "cpu/kernels/folds.hpp"
#include "cpu/kernels/moves.hpp"
#include "cpu/kernels/odd_reals.hpp"
#include "cpu/kernels/products.hpp"
#include "cpu/kernels/stages.hpp"

namespace tilefft::cpu_backend {

template <class P, int Radix, bool Clipped>
consteval auto butterflies_of() {
  typename Kernels<typename P::Real>::Butterflies butterflies{};
  if constexpr (!Clipped || P::width > 1) {
    butterflies.plain = run_stage<P, Radix, false, Clipped>;
    butterflies.twiddled = run_stage<P, Radix, true, Clipped>;
    if constexpr (Radix >= P::width)
      butterflies.transposing = run_transposing_stage<P, Radix, Clipped>;
  }
  if constexpr (!Clipped && Radix >= P::width) butterflies.whole = run_whole_lines<P, Radix>;
  return butterflies;
}

template <class Target, class Real>
consteval Kernels<Real> make_table() {
  constexpr int width = Target::bytes == 0 ? 1 : Target::bytes / (2 * sizeof(Real));
  using P = Pack<Target, Real, width>;
  Kernels<Real> table{};
  table.name = Target::name;
  table.width = width;
  table.registers = Target::registers;
  table.prime.plain = run_prime_stage<P, false>;
  table.prime.twiddled = run_prime_stage<P, true>;
  table.copy_rows = copy_rows<P>;
  table.transpose_twiddled = transpose_twiddled<P>;
  table.fold_rows = fold_rows<P>;
  table.fold_to_bins = fold_to_bins<P>;
  table.fold_to_squares = fold_to_squares<P>;
  table.fold_to_pairs = fold_to_pairs<P>;
  table.untangle_rows = untangle_rows<P>;
  table.mirror_rows = mirror_rows<P>;
  table.add_parts = add_parts<P>;
  table.multiply_rows = multiply_rows<P>;
  table.multiply_line = multiply_line<P>;
  table.add_products[0] = add_products<P, 1>;
  table.add_products[1] = add_products<P, 2>;
  const auto add = [&]<int... Radix>(std::integer_sequence<int, Radix...>) {
    ((table.butterflies[Radix] = butterflies_of<P, Radix, false>()), ...);
    ((table.clipped[Radix] = butterflies_of<P, Radix, true>()), ...);
  };
  add(std::integer_sequence<int, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16>{});
  // The narrow sets mostly take short lines, which would not repay the time to compile these.
  if constexpr (Target::bytes > 16) add(std::integer_sequence<int, 20, 25, 32>{});
  tile::static_for<max_lone_radix>([&](auto i) {
    constexpr int radix = decltype(i)::value + 1;
    if constexpr (radix <= 16 || radix % 2 == 0 || radix == 25)
      table.lone[radix] = run_lone_line<typename P::Single, radix>;
  });
  tile::static_for<max_sum_vectors[0]>([&](auto i) {
    constexpr int vectors = decltype(i)::value + 1;
    table.sums[0][vectors] = run_sums<P, vectors, false>;
    if constexpr (vectors <= max_sum_vectors[1])
      table.sums[1][vectors] = run_sums<P, vectors, true>;
  });
  return table;
}

template <class Target, class Real>
inline constexpr Kernels<Real> table_of = make_table<Target, Real>();

}  // namespace tilefft::cpu_backend
