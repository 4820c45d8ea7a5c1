#include "planner/stockham.hpp"

#include <utility>

#include "tilefft/tile/butterfly.hpp"

namespace tilefft {
namespace {

template <class Real, int Radix>
[[gnu::flatten]] void run_stage(const tile::complex<Real>* in, tile::complex<Real>* out,
                                const tile::complex<Real>* twiddles, std::int64_t groups,
                                std::int64_t done) {
  for (std::int64_t g = 0; g < groups; ++g) {
    for (std::int64_t s = 0; s < done; ++s) {
      tile::complex<Real> points[Radix];
      TILEFFT_UNROLL
      for (int r = 0; r < Radix; ++r) points[r] = in[(r * groups + g) * done + s];
      if (s > 0) {
        TILEFFT_UNROLL
        for (int r = 1; r < Radix; ++r) points[r] = points[r] * twiddles[s * (Radix - 1) + r - 1];
      }
      tile::butterfly<Real>(points);
      TILEFFT_UNROLL
      for (int r = 0; r < Radix; ++r) out[(g * Radix + r) * done + s] = points[r];
    }
  }
}

}  // namespace

template <class Real>
Stockham<Real>::Stockham(std::int64_t length) : length_(length) {
  const Stage compiled[] = {
      {8, run_stage<Real, 8>},   {4, run_stage<Real, 4>},   {2, run_stage<Real, 2>},
      {13, run_stage<Real, 13>}, {11, run_stage<Real, 11>}, {7, run_stage<Real, 7>},
      {5, run_stage<Real, 5>},   {3, run_stage<Real, 3>},   {17, run_stage<Real, 17>},
      {19, run_stage<Real, 19>}, {23, run_stage<Real, 23>}, {29, run_stage<Real, 29>},
      {31, run_stage<Real, 31>}};
  twiddles_.reserve(length);
  std::int64_t done = 1;
  for (const Stage& stage : compiled) {
    for (; length / done % stage.radix == 0; done *= stage.radix) {
      stages_.push_back(stage);
      for (std::int64_t s = 0; s < done; ++s) {
        for (int r = 1; r < stage.radix; ++r) {
          twiddles_.push_back(tile::root_of_unity<Real>(r * s, done * stage.radix));
        }
      }
    }
  }
}

template <class Real>
std::vector<int> Stockham<Real>::radices() const {
  std::vector<int> radices;
  for (const Stage& stage : stages_) radices.push_back(stage.radix);
  return radices;
}

template <class Real>
auto Stockham<Real>::transform(Complex* data, Complex* spare) const -> Complex* {
  std::int64_t done = 1;
  for (const Stage& stage : stages_) {
    // The earlier stages' tables hold done - 1 entries in all.
    stage.run(data, spare, twiddles_.data() + done - 1, length_ / done / stage.radix, done);
    std::swap(data, spare);
    done *= stage.radix;
  }
  return data;
}

template class Stockham<float>;
template class Stockham<double>;

}  // namespace tilefft
