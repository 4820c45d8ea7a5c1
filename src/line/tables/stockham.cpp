#include "line/tables/stockham.hpp"

#include <cstdint>

#include "line/tables/roots.hpp"
#include "tilefft/tile/butterfly.hpp"

namespace tilefft {
namespace {

using Points = std::vector<tile::complex<double>>;

template <int Radix>
[[gnu::flatten]] void run_stage(const Points& in, Points& out, std::int64_t done) {
  const Roots roots(done * Radix);
  Points twiddles;
  twiddles.reserve(done * (Radix - 1));
  for (std::int64_t s = 0; s < done; ++s) {
    for (int r = 1; r < Radix; ++r) twiddles.push_back(roots.at<double>(r * s));
  }
  const std::int64_t groups = std::ssize(in) / done / Radix;
  for (std::int64_t g = 0; g < groups; ++g) {
    for (std::int64_t s = 0; s < done; ++s) {
      tile::complex<double> points[Radix];
      for (int r = 0; r < Radix; ++r) points[r] = in[(r * groups + g) * done + s];
      for (int r = 1; s > 0 && r < Radix; ++r)
        points[r] = points[r] * twiddles[s * (Radix - 1) + r - 1];
      tile::butterfly<double>(points);
      for (int r = 0; r < Radix; ++r) out[(g * Radix + r) * done + s] = points[r];
    }
  }
}

template <int... Radix>
void run_stages(Points& values) {
  Points spare(values.size());
  std::int64_t done = 1;
  for (const auto& [radix, run] : {std::pair{Radix, &run_stage<Radix>}...}) {
    for (; std::ssize(values) / done % radix == 0; done *= radix) {
      run(values, spare, done);
      values.swap(spare);
    }
  }
}

}  // namespace

Points spectrum_of(Points values) {
  run_stages<8, 4, 2, 13, 11, 7, 5, 3, 17, 19, 23, 29, 31>(values);
  return values;
}

}  // namespace tilefft
