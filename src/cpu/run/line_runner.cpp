#include "cpu/run/line_runner.hpp"

namespace tilefft::cpu_backend {

template <class Real>
LineRunner<Real>::LineRunner(const Pass& pass) : pipeline_(pass) {
  if (pass.batch.axes.size > 1 || pass.bytes_moved() > cached_bytes()) return;
  const Offsets& between = pass.batch.axes[0].stride;
  row_strides_ = {between[Operand::source], between[Operand::sink]};
}

template <class Real>
std::ptrdiff_t LineRunner<Real>::work_bytes(int workers) const {
  if (pipeline_.shares_lines(workers)) return pipeline_.work_bytes(workers);
  return std::clamp<long_index>(pipeline_.line_count(), 1, workers) * pipeline_.work_bytes(1);
}

template <class Real>
auto LineRunner<Real>::shortcut() const -> Shortcut {
  if (!row_strides_ || !pipeline_.is_in_place()) return nullptr;
  if (pipeline_.is_direct()) {
    return [](const PassRunner& runner, const char* source, char* sink, char* space) {
      const auto& self = static_cast<const LineRunner&>(runner);
      self.pipeline_.fft().transform({source, self.row_strides_->first},
                                     {sink, self.row_strides_->second}, self.pipeline_.line_count(),
                                     {space});
    };
  }
  if (pipeline_.line_count() > pipeline_.together()) return nullptr;
  return [](const PassRunner& runner, const char* source, char* sink, char* space) {
    const auto& self = static_cast<const LineRunner&>(runner);
    self.pipeline_.transform_unfiltered({source, self.row_strides_->first},
                                        {sink, self.row_strides_->second},
                                        self.pipeline_.line_count(), {space});
  };
}

template <class Real>
Direct LineRunner<Real>::lone_line() const {
  const bool is_all = row_strides_ && pipeline_.line_count() == 1 && pipeline_.is_direct();
  return is_all ? pipeline_.fft().lone_line() : Direct{};
}

template <class Real>
void LineRunner<Real>::run(const Problem& problem, const Launch& launch, Span items,
                           const Work& work) const {
  const int team = pipeline_.shares_lines(work.workers) ? work.workers : 1;
  const int teams =
      team > 1 ? 1 : static_cast<int>(std::min<long_index>(work.workers, pipeline_.line_count()));
  // Lines that need no working space go in runs that are only short enough to interrupt.
  const long_index most = pipeline_.together() * (pipeline_.is_direct() ? 512 : 1);
  with_arguments_if<Real>(
      pipeline_.needs_arguments(), problem, launch, [&](const WideArguments<Real>* arguments) {
        share_items(teams, items, pipeline_.together(), [&](int worker, Span span) {
          const Work own{work.space + (worker == 0 ? 0 : worker * pipeline_.work_bytes(1)), team,
                         work.ahead};
          Lines<Real> lines{problem, launch, arguments};
          lines.walk(span, most, 0, [&](long_index) { pipeline_.run(lines, own); });
        });
      });
}

template class LineRunner<float>;
template class LineRunner<double>;

}  // namespace tilefft::cpu_backend
