// The tables of roots of unity that a pass reads.
#pragma once

#include <vector>

#include "planner/line_kernel.hpp"

namespace tilefft {

template <class Real>
void append_fold_roots(const LineForm& form, std::vector<tile::complex<Real>>& table) {
  table.reserve(table.size() + form.fold_root_count());
  for (long_index k = 0; k < form.fold_root_count(); ++k) {
    table.push_back(tile::root_of_unity<Real>(k, form.length));
  }
}

/// What `BasicArguments::table` points to.
template <class Real>
std::vector<tile::complex<Real>> kernel_table(const PassKernel& kernel) {
  std::vector<tile::complex<Real>> table;
  for (const LineKernel& line : kernel.lines) {
    table.resize(line.fold_roots_at());
    fill_twiddles(line.fft, table.data() + line.table_at);
    fill_twiddles(line.second_fft, table.data() + line.second_table_at());
    append_fold_roots(line.form, table);
  }
  return table;
}

}  // namespace tilefft
