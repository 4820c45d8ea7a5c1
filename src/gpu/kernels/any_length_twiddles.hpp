// The twiddle between two passes of a four-step line whose length is a run-time value: element k of
// a line times w^(start k). The roots are computed, since each thread would read another part of a
// table.
#pragma once

#include "line/chirp_phase.hpp"

namespace tilefft::kernels {

/// For `Batch` points that are `spacing` apart. `reciprocal` is 1 over the period of w.
template <class Real, int Batch, bool IsUsed>
class FourStepTwiddles {
  using Complex = tile::complex<Real>;

 public:
  TILEFFT_INLINE FourStepTwiddles(const Fraction& reciprocal, long_index start, int spacing) {
    if constexpr (IsUsed) {
      turn_ = {start * reciprocal.high + high_product(start, reciprocal.low),
               start * reciprocal.low};
      TILEFFT_UNROLL
      for (int i = 1; i < Batch; ++i)
        steps_[i] = tile::detail::is_power_of_two(i) ? root(i * spacing)
                                                     : steps_[i & (i - 1)] * steps_[i & -i];
    }
  }

  TILEFFT_INLINE void apply([[maybe_unused]] int first,
                            [[maybe_unused]] Complex (&values)[Batch]) const {
    if constexpr (IsUsed) {
      const Complex base = root(first);
      TILEFFT_UNROLL
      for (int i = 0; i < Batch; ++i) values[i] = values[i] * (i == 0 ? base : base * steps_[i]);
    }
  }

 private:
  TILEFFT_INLINE Complex root(unsigned k) const {
    return root_at_phase<Real>(k * turn_.high +
                               (sizeof(Real) == 4 ? 0 : high_product(k, turn_.low)));
  }

  /// Of w^start, less whole turns.
  Fraction turn_;
  Complex steps_[Batch] = {};
};

}  // namespace tilefft::kernels
