#include "cpu/run/sides.hpp"

namespace tilefft::cpu_backend {
namespace {

int taper_of(const Chain& chain) {
  if (chain.trend_terms == 0 || chain.steps.size == 0) return 0;
  const ElementStep& step = chain.steps[0];
  return step.operation == Operation::multiply && step.real && step.contiguous ? step.operand : 0;
}

Chain without_first_step(const Chain& chain) {
  Chain rest = chain;
  rest.steps = {};
  for (int i = 1; i < chain.steps.size; ++i) rest.steps.push_back(chain.steps[i]);
  return rest;
}

Chain filter_chain(bool real) {
  Chain chain;
  chain.steps.push_back({Operation::multiply, real, Operand::filter});
  return chain;
}

}  // namespace

template <class Real>
SourceReader<Real>::SourceReader(const Pass& pass, const LineTask& task, bool across)
    : arc_(task.input),
      is_across_(across),
      stored_(format_of(pass.source_side())),
      taper_(across ? 0 : taper_of(pass.source_side().chain)),
      steps_(Role::load,
             pass.source_side().chain.trend_terms > 0 ? own_format<Real>(stored_.parts) : stored_,
             taper_ == 0 ? pass.source_side().chain : without_first_step(pass.source_side().chain),
             own_format<Real>(parts_of(task.from))) {
  const int terms = pass.source_side().chain.trend_terms;
  if (terms == 0) return;
  const Format converted = own_format<Real>(stored_.parts);
  detrender_.emplace(arc_, terms, stored_.parts);
  conversion_.emplace(Role::load, stored_, Chain{}, converted);
  if (stored_.parts != parts_of(task.from))
    staged_bytes_ = aligned(task.inputs() * converted.bytes());
}

template <class Real>
void SourceReader<Real>::read(const Lines& lines, int operand, const Grid& to, long_index end,
                              const Work& work) const {
  if (arc_.count() < end) {
    const std::ptrdiff_t bytes = std::min(to.row, to.column);
    // One long run is cleared sooner than many short ones.
    if (to.column == bytes && to.row <= 4 * cache_line) {
      clear_elements(to, bytes, {1, lines.total() * to.row / bytes});
    } else {
      const auto clear = [&](long_index first, long_index last) {
        clear_elements(to.from(0, first), bytes, {lines.total(), last - first});
      };
      clear(arc_.wrapped.count, arc_.head.first);
      clear(arc_.index_end(), end);
    }
  }
  const Grid from = lines.grid(operand);
  const Grid own = lines.in_planes(to);
  if (detrender_) return read_detrended(lines, from, own, work);
  for (const Run& run : {arc_.head, arc_.wrapped})
    steps_.run(lines, from.from(0, run.at), own.from(0, run.first), run.at, run.count,
               work.workers);
}

template <class Real>
void SourceReader<Real>::read_detrended(const Lines& lines, const Grid& from, const Grid& to,
                                        const Work& work) const {
  const std::ptrdiff_t bytes = own_format<Real>(stored_.parts).bytes();
  const Grid staged = is_across_ ? Grid{work.space, bytes, lines.total() * bytes}
                                 : Grid{work.space, staged_bytes_, bytes};
  const Grid left = lines.in_planes(staged_bytes_ > 0 ? staged : to);
  const bool is_ready = !is_across_ && !stored_.is_narrow() && from.column == bytes;
  const auto stretch = [&](const Run& run) -> typename Detrender<Real>::Stretch {
    const Grid stored = from.from(0, run.at);
    const Grid own = left.from(0, run.first);
    if (!is_ready) conversion_->run(lines, stored, own, run.at, run.count, work.workers);
    return {(is_ready ? stored : own).rows(), own.rows(),
            taper_ == 0 ? Rows(nullptr, 0) : lines.grid(taper_).from(0, run.at).rows()};
  };
  const typename Detrender<Real>::Stretches stretches{stretch(arc_.head), stretch(arc_.wrapped)};
  is_across_ ? detrender_->run_across(left.transposed().rows(), lines.total())
             : detrender_->run(stretches, lines.count);
  if (steps_.is_copy()) return;
  for (const Run& run : {arc_.head, arc_.wrapped})
    steps_.run(lines, left.from(0, run.first), to.from(0, run.first), run.at, run.count,
               work.workers);
}

template <class Real>
SinkWriter<Real>::SinkWriter(const LineForm& form, int parts)
    : arc_(stored_arc(form.sink)),
      steps_(Role::store, own_format<Real>(parts), form.sink.chain, format_of(form.sink)) {}

template <class Real>
void SinkWriter<Real>::write(const Lines& lines, const Grid& from, int workers) const {
  const Grid to = lines.grid(Operand::sink);
  const Grid own = lines.in_planes(from);
  for (const Run& run : {arc_.head, arc_.wrapped})
    steps_.run(lines, own.from(0, run.first), to.from(0, run.at), run.at, run.count, workers);
}

template <class Real>
FilterProduct<Real>::FilterProduct(const LineTask& forward, bool is_real)
    : bins_(forward.results()),
      product_(Role::store, own_format<Real>(2), filter_chain(is_real), own_format<Real>(2)) {}

template class SourceReader<float>;
template class SourceReader<double>;
template class SinkWriter<float>;
template class SinkWriter<double>;
template class FilterProduct<float>;
template class FilterProduct<double>;

}  // namespace tilefft::cpu_backend
