// The one table that a compiled kernel reads. `LineKernel` says where each part of it starts.
#pragma once

#include "gpu/kernels/pass_kernel.hpp"
#include "line/tables/chirp.hpp"
#include "line/tables/twiddles.hpp"

namespace tilefft {

/// What `BasicArguments::table` points to.
template <class Real>
std::vector<tile::complex<Real>> kernel_table(const PassKernel& kernel) {
  std::vector<tile::complex<Real>> table;
  for (const LineKernel& line : kernel.lines) {
    const LineForm& form = line.form;
    const int length = line.fft.length();
    const int second_at = line.table_at + twiddle_count(line.fft);
    const int method_at = second_at + twiddle_count(line.second_fft);
    table.resize(method_at);
    fill_twiddles(line.fft, table.data() + line.table_at);
    fill_twiddles(line.second_fft, table.data() + second_at);
    if (line.method == Method::bluestein) {
      append_chirp_tables({form.core_length(), form.core_inputs(), form.core_results(), length},
                          table);
    } else if (line.method == Method::rader) {
      table.resize(line.cofactor_twiddles_at(0));
      tile::fill_rader_tables(length + 1, table.data() + method_at, spectrum_of);
      long_index span = form.core_length();
      for (const int radix : {line.cofactor.first, line.cofactor.second}) {
        const long_index spacing = span / radix;
        for (long_index i = spacing; i < span; ++i)
          table.push_back(tile::root_of_unity<Real>(i / spacing * (i % spacing), span));
        span = spacing;
      }
    }
    append_line_roots(form, table);
  }
  return table;
}

}  // namespace tilefft
