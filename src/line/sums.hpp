// What a sum over lines adds up, and how it stays accurate, for the CPU and the GPU.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/access.hpp"

namespace tilefft {

/// A sum takes this many terms in a row before it is settled, so its error does not grow with the
/// number of terms.
inline constexpr int terms_between_settling = 32;

/// Moves `rest` into `total`, but for what rounding would lose (Knuth's two-sum). `total` is kept
/// times `shrink`, a power of two, and `rest` is not. A number may be a CPU's vector.
template <class Number, class Real>
TILEFFT_INLINE void settle_number(Number& total, Number& rest, Real shrink) {
  const Number added = rest * shrink;
  const Number sum = total + added;
  const Number taken = sum - total;
  const Number lost = ((total - (sum - taken)) + (added - taken)) * (1 / shrink);
  total = sum;
  rest = lost == lost ? lost : Number{};  // An infinite sum must not turn into NaN.
}

template <class Real>
TILEFFT_INLINE void settle(tile::complex<Real>& total, tile::complex<Real>& rest, Real shrink = 1) {
  settle_number(total.re, rest.re, shrink);
  settle_number(total.im, rest.im, shrink);
}

template <class Real>
struct RunningSum {
  tile::complex<Real> total{};
  tile::complex<Real> rest{};

  TILEFFT_INLINE void add(const tile::complex<Real>& term) {
    rest = rest + term;
    settle(total, rest);
  }
};

/// `Steps` is the memory of `Summation::term`, from line/memory.hpp.
template <class Real, class Steps>
struct LineTerm {
  using Complex = tile::complex<Real>;

  const LineForm& form;
  Steps steps;
  const PassFactors<Real>& factors;

  /// `sum` and the term of result `k`. Only a crossed sum uses `second`.
  template <class Index>
  TILEFFT_INLINE Complex add(const Complex& sum, Index k, const Complex& first,
                             const Complex& second) const {
    if (form.sum.quadratic) {
      const Real norm = form.sum.normed ? factors.write_real : 1;
      const Complex x = scaled(first, norm);
      const Complex y = form.sum.crossed ? scaled(second, norm) : x;
      return {sum.re + x.re * y.re + x.im * y.im,
              form.sum.crossed ? sum.im + x.re * y.im - x.im * y.re : Real{0}};
    }
    if (!is_stored(form, form.sink, k)) return sum;
    const Complex value = form.sum.crossed ? conj(normed(first)) * normed(second) : normed(first);
    return sum + steps.prepare(form.sink.arc.position(k), value);
  }

 private:
  TILEFFT_INLINE Complex normed(const Complex& value) const {
    return {value.re * factors.write_real, value.im * factors.write_imaginary};
  }
};

template <class Picker, class Real, class Callback>
TILEFFT_INLINE auto make_term(const LineForm& form, const WideArguments<Real>& arguments,
                              const Offsets& line, const Callback& callback) {
  return LineTerm<Real, SteppedMemory<Real, Picker, Callback>>{
      form,
      make_stepped<Picker>(PlainMemory<Real>{form.sum.term, nullptr, 0}, form, arguments, line, 0,
                           arguments.store, callback),
      arguments.factors};
}

/// Joins one launch's sum of element `at` of the sink to those of the launches before. Returns
/// whether it is complete.
template <class Real>
TILEFFT_INLINE bool carry_over(const SumArguments<Real>& arguments, long_index at,
                               tile::complex<Real>& sum) {
  if (arguments.first && arguments.last) return true;
  RunningSum<Real>& carried = static_cast<RunningSum<Real>*>(arguments.carried)[at];
  if (arguments.first) carried = {};
  carried.add(sum);
  sum = carried.total;
  return arguments.last;
}

}  // namespace tilefft
