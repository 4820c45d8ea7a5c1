// Runs a pass one line at a time, with SIMD within the line. A contiguous side is used where it
// lies, and any other goes through a line of working space.
#pragma once

#include "cpu/line_fft.hpp"
#include "cpu/line_sides.hpp"
#include "cpu/pass_runner.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class LineRunner final : public PassRunner<Real> {
 public:
  using Complex = tile::complex<Real>;

  LineRunner(const Pass& pass, int workers);

  std::size_t work_size() const override { return teams_ * team_size(); }
  std::string describe() const override { return fft_.describe(); }
  void run(const Problem& problem, const Launch& launch, Real* work) const override;

 private:
  /// What every line of a launch shares.
  struct Context {
    const WideArguments<Real>& arguments;
    HostCallback load;
    HostCallback store;
  };

  const LineForm& form() const { return sides_.form(); }
  std::size_t line_size() const { return aligned<Real>(2 * (form().core_length() + 1)); }
  /// A line, the FFT's space, and for a sum three lines more.
  std::size_t team_size() const {
    return (form().sum.used ? 4 : 1) * line_size() + fft_.work_size(team_);
  }

  /// Where the core's input lies, and the sign of its imaginary parts.
  std::pair<const Real*, Real> read(const Context& context, const Offsets& line, int lane,
                                    Real* values) const;
  void copy_in(const Context& context, const Offsets& line, const Real* first, Real* values) const;
  /// Puts the line's folded results in `results`, which may be the start of `work`.
  void transform(const Context& context, const Offsets& line, int lane, Real* results,
                 Weights<Real> weights, Real* work) const;
  void run_line(const Context& context, const Offsets& line, Real* work) const;

  void sum(const Context& context, const SumArguments<Real>& arguments, Real* work) const;
  /// Returns where in `work` their total is.
  Complex* sum_terms(const Context& context, const Batch& terms, const Offsets& item, Span span,
                     Real* work) const;
  Complex* totals_in(Real* work) const {
    return reinterpret_cast<Complex*>(work + team_size() - line_size());
  }

  LineSides<Real> sides_;
  LineFft<Real> fft_;
  const Kernels<Real>& kernels_;
  /// The threads of one line, and the lines that are worked on at once. One of the two is 1.
  int team_;
  int teams_;
  /// Whether the source is contiguous, with no steps but a mean and a taper.
  bool copies_in_;
};

extern template class LineRunner<float>;
extern template class LineRunner<double>;

}  // namespace tilefft::cpu_backend
