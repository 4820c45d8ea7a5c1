// Fills in the table of one instruction set. `Target` has its name, its vectors' `bytes` (0 for
// scalars) and its `best_radix`.
#pragma once

#include "cpu/kernels/elements.hpp"
#include "cpu/kernels/moves.hpp"
#include "cpu/kernels/stages.hpp"

namespace tilefft::cpu_backend {

template <class Target, class Real>
consteval Kernels<Real> make_table() {
  constexpr int width = Target::bytes == 0 ? 1 : Target::bytes / sizeof(Real);
  using P = Pack<Target, Real, width>;
  Kernels<Real> table{Target::name,
                      width,
                      Target::best_radix,
                      {},
                      {},
                      move_rows<P, true>,
                      move_rows<P, false>,
                      {move_adjacent<P, true, false>, move_adjacent<P, true, true>},
                      {move_adjacent<P, false, false>, move_adjacent<P, false, true>},
                      run_turn<P>,
                      fold_buffer<P>,
                      fold_line<P>,
                      multiply_buffer<P>,
                      multiply_line<P>,
                      total<P>,
                      taper<P>,
                      add_squares<P>};
  for (int l = 0; l < width; ++l) table.neighbour[l] = P::neighbour(l);
  const auto add = [&]<int... Radix>(std::integer_sequence<int, Radix...>) {
    ((table.butterflies[Radix] = {{run_first_stage<P, Radix, false>,
                                   run_first_stage<P, Radix, true>},
                                  {run_later_stage<P, Radix, false>,
                                   run_later_stage<P, Radix, true>}}),
     ...);
  };
  add(std::integer_sequence<int, 1, 2, 3, 4, 5, 7, 8, 11, 13>{});
  // The narrow sets mostly take short lines and leftovers, which would not repay their compile
  // time.
  if constexpr (Target::best_radix > 8) add(std::integer_sequence<int, 6, 9, 10, 12, 16>{});
  return table;
}

template <class Target, class Real>
inline constexpr Kernels<Real> table_of = make_table<Target, Real>();

}  // namespace tilefft::cpu_backend
