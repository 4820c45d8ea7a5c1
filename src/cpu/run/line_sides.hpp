// Reads and writes one line element by element, through the planner's definition of every arc,
// step and mapping. The runners have quicker ways for the common sides, and come here for the rest.
// That includes the passes of a GPU's four-step lines, which the tests run on the CPU.
#pragma once

#include <vector>

#include "line/access.hpp"
#include "line/mapping.hpp"
#include "runtime/launch.hpp"

namespace tilefft::cpu_backend {

/// A user's callback, as the steps call it.
struct HostCallback {
  const BoundCallback& bound;

  template <class Real>
  tile::complex<Real> operator()(const tile::complex<Real>& value, const long_index* index,
                                 void* user) const {
    std::array<std::int64_t, max_rank> at{};
    std::copy_n(index, bound.rank, at.begin());
    const auto result = bound.body->cpu({value.re, value.im}, Index(at.data(), bound.rank), user);
    return {static_cast<Real>(result.real()), static_cast<Real>(result.imag())};
  }
};

/// Whether its elements are floats or doubles that only have to be moved.
inline bool is_plain(const LineSide& side) {
  return !side.is_stepped() && !side.map.is_used() && !side.is_twiddled();
}

/// The elements of a side with no arc.
inline long_index element_count(const LineForm& form, const LineSide& side) {
  const bool half = side.packing == Packing::folded || side.packing == Packing::mirrored;
  return half ? form.length / 2 + 1 : form.length;
}

inline bool is_whole(const LineForm& form, const LineSide& side) {
  return side.arc.head.count == element_count(form, side) && side.arc.head.at == 0;
}

template <class Real>
class LineSides {
 public:
  using Complex = tile::complex<Real>;

  explicit LineSides(const LineForm& form);

  const LineForm& form() const { return form_; }
  /// They start with the roots for folding.
  const Complex* roots() const { return roots_.data(); }

  /// Gives the core's input or, if the pass only fits a trend, the fits.
  void read(const WideArguments<Real>& arguments, const Offsets& line, int operand,
            const HostCallback& callback, Complex* values) const;

  /// Takes results that are already folded.
  void write(const WideArguments<Real>& arguments, const PassFactors<Real>& factors,
             const Offsets& line, const HostCallback& callback, const Complex* results) const;

  /// Makes the first core's results into the second one's input.
  void filter(const WideArguments<Real>& arguments, const Offsets& line, Complex* values) const;

 private:
  Complex twiddle(bool is_source, const Offsets& line, long_index k) const {
    return root_from((is_source ? form_.source : form_.sink).roots,
                     roots_.data() + form_.side_roots_at(is_source), line[Operand::start] * k);
  }

  LineForm form_;
  std::vector<Complex> roots_;
};

extern template class LineSides<float>;
extern template class LineSides<double>;

}  // namespace tilefft::cpu_backend
