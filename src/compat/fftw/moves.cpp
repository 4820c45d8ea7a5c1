#include "compat/fftw/moves.hpp"

#include <cstring>

namespace tilefft::compat::fftw {

void Move::run(Parts from, Parts to, int real_bytes) const {
  from = from.plus(from_ * real_bytes);
  to = to.plus(to_ * real_bytes);
  real_bytes == sizeof(double) ? run_as<double>(from, to) : run_as<float>(from, to);
}

template <class Real>
void Move::run_as(Parts from, Parts to) const {
  const auto* const re = reinterpret_cast<const Real*>(from.re);
  const auto* const im = reinterpret_cast<const Real*>(from.im);
  auto* const to_re = reinterpret_cast<Real*>(to.re);
  auto* const to_im = reinterpret_cast<Real*>(to.im);
  const Axis step = runs_.along();
  const auto each_by = [&](auto in_step, auto out_step, auto body) {
    runs_.for_each([&](std::int64_t in, std::int64_t out, std::int64_t count) {
      for (std::int64_t i = 0; i < count; ++i) body(in + i * in_step, out + i * out_step);
    });
  };
  // The compiler vectorises the loops whose steps it knows.
  const auto each = [&](auto body) {
    using One = std::integral_constant<int, 1>;
    using Two = std::integral_constant<int, 2>;
    using Back = std::integral_constant<int, -1>;
    if (step.in == 1 && step.out == 1) return each_by(One{}, One{}, body);
    if (step.in == 1 && step.out == 2) return each_by(One{}, Two{}, body);
    if (step.in == 2 && step.out == 1) return each_by(Two{}, One{}, body);
    if (step.in == 2 && step.out == -1) return each_by(Two{}, Back{}, body);
    each_by(step.in, step.out, body);
  };
  const bool from_pairs = im == re + 1;
  const bool to_pairs = to_im == to_re + 1;
  switch (what_) {
    case What::real:
      return each([=](auto in, auto out) { to_re[out] = re[in]; });
    case What::zero:
      return each_by(0, step.out, [=](auto /*in*/, auto out) { to_re[out] = 0; });
    case What::sum:
      return each([=](auto in, auto out) { to_re[out] = re[in] + re[in + 1]; });
    case What::difference:
      return each([=](auto in, auto out) { to_re[out] = re[in] - re[in + 1]; });
    case What::both:
      if (from_pairs && to_pairs) {
        return each_by(step.in, step.out, [=](auto in, auto out) {
          std::memcpy(to_re + out, re + in, 2 * sizeof(Real));
        });
      }
      if (to_pairs)
        return each([=](auto in, auto out) { to_re[out] = re[in], to_re[out + 1] = im[in]; });
      if (from_pairs)
        return each([=](auto in, auto out) { to_re[out] = re[in], to_im[out] = re[in + 1]; });
      return each([=](auto in, auto out) { to_re[out] = re[in], to_im[out] = im[in]; });
  }
}

}  // namespace tilefft::compat::fftw
