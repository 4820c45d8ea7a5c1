#include "cpu/run/line_runner.hpp"

namespace tilefft::cpu_backend {

template <class Real>
LineRunner<Real>::LineRunner(const Pass& pass, int axis)
    : axis_(axis),
      line_count_(pass.batch.count),
      pipeline_(pass, pass.batch.axes[axis_]),
      writer_(pass.legs[0].form, parts_of(pipeline_.task().to)),
      writes_in_place_(writer_.is_plain() && pass.sink_side().contiguous &&
                       pipeline_.gives_only_output()),
      direct_(writes_in_place_ ? pipeline_.bare_fft() : nullptr) {
  if (direct_ == nullptr || pass.batch.axes.size > 1 || pass.bytes_moved() > cached_bytes()) return;
  const Offsets& between = pass.batch.axes[0].stride;
  row_strides_ = {between[Operand::source], between[Operand::sink]};
}

template <class Real>
std::ptrdiff_t LineRunner<Real>::work_bytes(int workers) const {
  if (pipeline_.shares_lines(workers)) return team_bytes(workers);
  return std::clamp<long_index>(line_count_, 1, workers) * team_bytes(1);
}

template <class Real>
auto LineRunner<Real>::shortcut() const -> Shortcut {
  if (!row_strides_) return nullptr;
  return [](const PassRunner& runner, const char* source, char* sink, char* space) {
    const auto& self = static_cast<const LineRunner&>(runner);
    self.direct_->transform({source, self.row_strides_->first}, {sink, self.row_strides_->second},
                            self.line_count_, {space});
  };
}

template <class Real>
Direct LineRunner<Real>::lone_line() const {
  return row_strides_ && line_count_ == 1 ? direct_->lone_line() : Direct{};
}

template <class Real>
void LineRunner<Real>::run_lines(const Lines& lines, const Work& work) const {
  const Rows sink = lines.grid(Operand::sink).rows();
  if (direct_ != nullptr)
    return direct_->transform(lines.grid(Operand::source).rows(), sink, lines.count, work);
  if (writes_in_place_) return pipeline_.transform(lines, Operand::source, sink, work);
  writer_.write(lines, pipeline_.results(lines, Operand::source, work), work.workers);
}

template <class Real>
void LineRunner<Real>::run(const Problem& problem, const Launch& launch, Span items,
                           const Work& work) const {
  const int team = pipeline_.shares_lines(work.workers) ? work.workers : 1;
  const int teams =
      team > 1 ? 1 : static_cast<int>(std::min<long_index>(work.workers, line_count_));
  // Lines that need no working space go in runs that are only short enough to interrupt.
  const long_index most = pipeline_.pace().most * (direct_ != nullptr && axis_ == 0 ? 512 : 1);
  const long_index grain = pipeline_.pace().most * items_before(launch.pass.batch, axis_);
  share_items(teams, items, grain, [&](int worker, Span span) {
    const Work own{work.space + (worker == 0 ? 0 : worker * team_bytes(1)), team, work.ahead};
    Lines lines{problem, launch};
    lines.axis = axis_;
    lines.walk(span, {most}, [&](long_index) { run_lines(lines, own); });
  });
}

template class LineRunner<float>;
template class LineRunner<double>;

}  // namespace tilefft::cpu_backend
