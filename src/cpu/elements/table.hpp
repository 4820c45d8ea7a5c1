// Fills in the table of one instruction set. `Target` has its vectors' `bytes`.
#pragma once

#include "cpu/elements/conversions.hpp"
#include "cpu/elements/matrices.hpp"
#include "cpu/elements/moves.hpp"
#include "cpu/elements/pairs.hpp"
#include "cpu/elements/steps.hpp"
#include "cpu/elements/sums.hpp"

namespace tilefft::cpu_backend {

template <class Target, class Real>
consteval ElementKernels<Real> make_element_table() {
  using V = Simd<Target, Real, Target::bytes / sizeof(Real)>;
  ElementKernels<Real> table{};
  table.lanes = V::count;
  tile::static_for<scalar_count>([&](auto i) {
    constexpr auto scalar = static_cast<Scalar>(decltype(i)::value);
    if constexpr (bytes_of(scalar) < 4) table.decode[i] = map_rows<V, decode_rule<scalar>>;
    if constexpr (scalar == Scalar::float16 || scalar == Scalar::bfloat16)
      table.encode[i] = map_rows<V, encode_rule<scalar>>;
  });
  table.copy = map_rows<V, rule::copy>;
  table.add = map_rows<V, rule::add>;
  table.absolute = map_rows<V, rule::absolute>;
  table.square = map_rows<V, rule::square>;
  table.multiply[0] = map_rows<V, rule::multiply>;
  table.multiply[1] = map_rows<V, rule::scale>;
  table.conjugate = map_rows<V, rule::conjugate, 2>;
  table.multiply_complex[0] = map_rows<V, rule::multiply_complex, 2>;
  table.multiply_complex[1] = map_rows<V, rule::scale_complex, 2>;
  table.add_crossed = map_rows<V, rule::add_crossed, 2>;
  table.add_squares = map_rows<V, rule::add_squares>;
  table.multiply_by_reals = map_rows<V, rule::multiply_by_reals>;
  table.widen = map_rows<V, rule::widen>;
  table.real_part = map_rows<V, rule::real_part>;
  table.sum_of_parts = map_rows<V, rule::sum_of_parts>;
  table.magnitude = map_rows<V, rule::magnitude>;
  table.squared_magnitude = map_rows<V, rule::squared_magnitude>;
  table.angle = map_rows<V, rule::angle>;
  table.sign = map_rows<V, rule::sign>;
  tile::static_for<5>([&](auto i) {
    constexpr int bytes = 1 << decltype(i)::value;
    table.move_each[i] = move_each<Target, bytes>;
    if constexpr (bytes >= 4) table.transpose[i] = transpose_elements<Target, bytes>;
  });
  tile::static_for<2>([&](auto i) {
    constexpr bool is_second = decltype(i)::value == 1;
    table.moments[i] = moments<V, is_second>;
    table.subtract[i] = subtract_ramp<V, is_second>;
    table.join_ends[i] = join_ends<V, is_second>;
    table.part_ends[i] = part_ends<V, is_second>;
  });
  table.settle = settle_sums<V>;
  table.detrend_columns = detrend_columns<V>;
  table.join_rows = join_rows<V>;
  table.part_rows = part_rows<V>;
  table.reverse = reverse_rows<V>;
  table.multiply_lines = multiply_lines<V>;
  table.multiply_columns = multiply_columns<V>;
  return table;
}

template <class Target, class Real>
inline constexpr ElementKernels<Real> element_table_of = make_element_table<Target, Real>();

}  // namespace tilefft::cpu_backend
