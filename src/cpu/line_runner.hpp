// Runs a pass of one axis: each line is gathered into working space, transformed there and
// scattered to its place.
#pragma once

#include "cpu/line_fft.hpp"
#include "planner/line_access.hpp"
#include "planner/line_mapping.hpp"
#include "planner/schedule.hpp"

namespace tilefft::cpu_backend {

/// A user's callback, as the steps call it.
struct HostCallback {
  const SideSteps& side;

  template <class Real>
  tile::complex<Real> operator()(const tile::complex<Real>& value, const long_index* index,
                                 void* user) const {
    std::array<std::int64_t, max_rank> at{};
    std::copy_n(index, side.chain.rank, at.begin());
    const auto result =
        side.callback->cpu({value.re, value.im}, Index(at.data(), side.chain.rank), user);
    return {static_cast<Real>(result.real()), static_cast<Real>(result.imag())};
  }
};

template <class Real>
class LineRunner {
 public:
  using Complex = tile::complex<Real>;

  explicit LineRunner(const LineForm& form);

  /// The values of working space that `run` needs.
  std::size_t work_size() const {
    return fft_.work_size() + (form_.filtered ? form_.core_length() : 0) +
           (form_.sum.used ? 3 * form_.result_count() : 0);
  }

  std::string describe() const { return fft_.describe(); }

  void run(const Problem& problem, const Launch& launch, Complex* work) const;

 private:
  /// Returns where in `work` the core's results are.
  const Complex* transform(const WideArguments<Real>& arguments, const Offsets& line, int source,
                           const HostCallback& callback, Complex* work) const;
  Complex result(const Complex* core, long_index k) const {
    return line_result(form_, roots_.data(), k, [core](long_index at) { return core[at]; });
  }
  Complex twiddle(bool is_source, const Offsets& line, long_index k) const {
    return root_from((is_source ? form_.source : form_.sink).roots,
                     roots_.data() + form_.side_roots_at(is_source), line[Lane::start] * k);
  }
  void sum(const Problem& problem, const Launch& launch, Complex* work) const;
  const Complex* filter(const WideArguments<Real>& arguments, const Offsets& line,
                        const Complex* spectrum, Complex* work) const;

  LineForm form_;
  LineFft<Real> fft_;
  std::vector<Complex> roots_;
};

extern template class LineRunner<float>;
extern template class LineRunner<double>;

}  // namespace tilefft::cpu_backend
