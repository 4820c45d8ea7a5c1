#include "line/tables/stockham.hpp"

#include <cstdint>

#include "line/tables/roots.hpp"

namespace tilefft {
namespace {

template <int Radix>
[[gnu::flatten]] void run_stage(const tile::host_line& in, tile::host_line& out,
                                std::int64_t done) {
  const Roots roots(done * Radix);
  tile::run_host_stage<Radix>(in, out, done, [&](std::int64_t k) { return roots.at<double>(k); });
}

template <int... Radix>
void run_stages(tile::host_line& values) {
  tile::host_line spare(values.size());
  std::int64_t done = 1;
  for (const auto& [radix, run] : {std::pair{Radix, &run_stage<Radix>}...}) {
    for (; std::ssize(values) / done % radix == 0; done *= radix) {
      run(values, spare, done);
      values.swap(spare);
    }
  }
}

}  // namespace

tile::host_line spectrum_of(tile::host_line values) {
  run_stages<8, 4, 2, 13, 11, 7, 5, 3, 17, 19, 23, 29, 31>(values);
  return values;
}

}  // namespace tilefft
