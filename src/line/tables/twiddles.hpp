// The tables of roots of unity that a pass reads.
#pragma once

#include <vector>

#include "line/form.hpp"
#include "line/tables/roots.hpp"

namespace tilefft {

template <class Real>
void append_roots(const RootTable& roots, std::vector<tile::complex<Real>>& table) {
  for (long_index k = 0; k < roots.low_count(); ++k) {
    const auto root = tile::root_of_unity<long double>(k, roots.period);
    table.push_back({static_cast<Real>(root.re - 1), static_cast<Real>(root.im)});
  }
  if (roots.low_bits == 0 && roots.range > 64) {
    const Roots many(roots.period);
    for (long_index k = 0; k < roots.range; ++k) table.push_back(many.at<Real>(k % roots.period));
    return;
  }
  for (long_index k = 0; k < roots.size() - roots.low_count(); ++k)
    table.push_back(tile::root_of_unity<Real>(k << roots.low_bits, roots.period));
}

template <class Real>
void append_line_roots(const LineForm& form, std::vector<tile::complex<Real>>& table) {
  table.reserve(table.size() + form.root_count() + 1);
  append_roots({form.length, form.fold_root_count()}, table);
  append_roots(form.source.roots, table);
  append_roots(form.sink.roots, table);
}

}  // namespace tilefft
