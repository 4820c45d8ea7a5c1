// Runs a pass with SIMD across lines, one to a lane. That suits any length, and reads a strided
// axis in whole cache lines. It multiplies the working set by the width, so long lines go another
// way.
#pragma once

#include "cpu/line_fft.hpp"
#include "cpu/line_sides.hpp"
#include "cpu/pass_runner.hpp"

namespace tilefft::cpu_backend {

/// The instruction set to run the pass in this way, or null if `LineRunner` would be faster.
template <class Real>
const Kernels<Real>* kernels_for_groups(const Pass& pass);

template <class Real>
class GroupRunner final : public PassRunner<Real> {
 public:
  GroupRunner(const Pass& pass, const Kernels<Real>& kernels, int workers);

  std::size_t work_size() const override { return workers_ * own_size_; }
  std::string describe() const override { return fft_.describe(); }
  void run(const Problem& problem, const Launch& launch, Real* work) const override;

 private:
  /// Consecutive items of a launch, up to `groups_` vectors of them.
  struct Lines {
    const Problem& problem;
    const WideArguments<Real>& arguments;
    long_index item;
    int count;
    /// Whether they lie along the batch's fastest axis, from `first`.
    bool in_row;
    Offsets first;

    Offsets place(int line) const;
    char* address(int lane, int line) const;
    bool are_adjacent(int lane, const LineSide& side) const;
  };

  const LineForm& form() const { return sides_.form(); }
  void run_lines(const Lines& lines, Real* work) const;
  /// Between the buffers and the lines, for a plain side and for any other.
  void move_plain(const Lines& lines, int lane, Real* buffers) const;
  void move_staged(const Lines& lines, int lane, Real* buffers, Real* staging) const;
  /// Makes the bins of a real line into the core's input.
  void unpack(Real* buffer) const;

  LineSides<Real> sides_;
  const Kernels<Real>& kernels_;
  GroupFft<Real> fft_;
  int workers_;
  int groups_ = 1;
  /// In reals.
  std::ptrdiff_t pitch_;
  std::size_t own_size_;
};

extern template class GroupRunner<float>;
extern template class GroupRunner<double>;

}  // namespace tilefft::cpu_backend
