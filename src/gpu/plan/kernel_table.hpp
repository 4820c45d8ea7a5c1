// The one table that a compiled kernel reads. `LineKernel` says where each part of it starts.
#pragma once

#include "gpu/kernels/pass_kernel.hpp"
#include "line/tables/chirp.hpp"
#include "line/tables/rader.hpp"
#include "line/tables/twiddles.hpp"

namespace tilefft {

/// What `BasicArguments::table` points to.
template <class Real>
std::vector<tile::complex<Real>> kernel_table(const PassKernel& kernel) {
  std::vector<tile::complex<Real>> table;
  for (const LineKernel& line : kernel.lines) {
    table.resize(line.fold_roots_at());
    fill_twiddles(line.fft, table.data() + line.table_at);
    fill_twiddles(line.second_fft, table.data() + line.second_table_at());
    const LineForm& form = line.form;
    append_line_roots(form, table);
    if (line.is_chirped())
      append_chirp_tables(
          {form.core_length(), form.core_inputs(), form.core_results(), line.fft.length()}, table);
    if (line.generator > 0) append_rader_tables(line.fft.length() + 1, table);
  }
  return table;
}

}  // namespace tilefft
