// The tables of roots of unity that a pass reads.
#pragma once

#include <vector>

#include "planner/line_access.hpp"
#include "planner/line_kernel.hpp"

namespace tilefft {

template <class Real>
void append_fold_roots(const LineForm& form, std::vector<tile::complex<Real>>& table) {
  table.reserve(table.size() + fold_root_count(form));
  for (long_index k = 0; k < fold_root_count(form); ++k) {
    table.push_back(tile::root_of_unity<Real>(k, form.length));
  }
}

/// What `LineArguments::table` points to.
template <class Real>
std::vector<tile::complex<Real>> kernel_table(const LineKernel& kernel) {
  std::vector<tile::complex<Real>> table(twiddle_count(kernel.fft));
  fill_twiddles(kernel.fft, table.data());
  append_fold_roots(kernel.form, table);
  return table;
}

}  // namespace tilefft
