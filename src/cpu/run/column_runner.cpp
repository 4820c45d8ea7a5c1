#include "cpu/run/column_runner.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Whether a side is likely to be in cache already. A few columns of a large array are not.
bool is_cached(const Pass& pass, int operand) {
  const long_index reach = std::abs(pass.slots[0].stride[operand]) * pass.legs[0].form.length;
  return pass.bytes_moved() <= cached_bytes() && reach <= 4 * cached_bytes();
}

}  // namespace

template <class Real>
ColumnRunner<Real>::ColumnRunner(const Pass& pass, int axis, long_index rows)
    : axis_(axis),
      pipeline_(pass, pass.batch.axes[axis], rows),
      writer_(pass.legs[0].form, parts_of(pipeline_.task().to)),
      writes_in_place_(writer_.is_plain() && pipeline_.can_write_in_place()),
      source_is_cached_(is_cached(pass, Operand::source)),
      sink_is_cached_(is_cached(pass, Operand::sink)),
      pace_(pipeline_.pace()) {
  if (!pipeline_.reads_in_place() || !writes_in_place_ || pass.legs[0].form.filtered) return;
  if (pipeline_.matrix() != nullptr && axis == 0) pace_.rows = 512;
  const Offsets& along = pass.slots[0].stride;
  if (pass.batch.axes.size == 1 && pass.batch.count <= pace_.most + pace_.spare)
    lone_ = {along[Operand::source], along[Operand::sink], pass.batch.count};
}

template <class Real>
auto ColumnRunner<Real>::shortcut() const -> Shortcut {
  if (!lone_) return nullptr;
  return [](const PassRunner& runner, const char* source, char* sink, char* space) {
    const auto& self = static_cast<const ColumnRunner&>(runner);
    self.pipeline_.transform_bare({source, self.lone_->source_stride},
                                  {sink, self.lone_->sink_stride}, self.lone_->count, {space});
  };
}

template <class Real>
void ColumnRunner<Real>::run(const Problem& problem, const Launch& launch, Span items,
                             const Work& work) const {
  const Pass& pass = launch.pass;
  const long_index most = pace_.most;
  const bool looks_ahead =
      !(source_is_cached_ && sink_is_cached_) && work.ahead == nullptr && vectors_stored() > 0;
  const auto stays = [&](int operand, const LineSide& side) {
    return looks_ahead && stays_cached(stored_arc(side).count(), most * side.element_bytes(),
                                       pass.slots[0].stride[operand]);
  };
  const bool reads_ahead = !source_is_cached_ && stays(Operand::source, pass.source_side());
  const bool writes_ahead = !sink_is_cached_ && stays(Operand::sink, pass.sink_side()) &&
                            !writes_what_it_reads(launch, launch);
  const bool filters_ahead = reads_ahead && !writes_ahead && pass.legs[0].form.filtered;
  const long_index row = pass.batch.axes[axis_].length;
  const long_index step = items_before(pass.batch, axis_);
  const bool takes_rows =
      row <= 8 * most && items.end - items.first >= 4 * row * step * work.workers;
  const long_index grain = step * (takes_rows ? row : most) * pipeline_.pace().rows;
  share_items(work.workers, items, grain, [&](int worker, Span span) {
    char* const own = work.space + worker * pipeline_.work_bytes(1);
    Lines lines{problem, launch};
    lines.axis = axis_;
    lines.walk(span, pace_, [&](long_index left) {
      if (!looks_ahead) return run_lines(lines, {own, 1, work.ahead});
      const auto next = [&](bool is_wanted, int operand, const LineSide& side) {
        return is_wanted ? lines.region(operand, side, lines.grid(operand).at(lines.count, 0),
                                        std::min(left, most))
                         : Lookahead::Region{};
      };
      Lookahead ahead(next(reads_ahead, Operand::source, pass.source_side()),
                      filters_ahead ? lines.next_of_filter(std::min(left, most), sizeof(Real))
                                    : next(writes_ahead, Operand::sink, pass.sink_side()),
                      lines.total() * vectors_stored());
      run_lines(lines, {own, 1, &ahead});
    });
  });
}

template <class Real>
void ColumnRunner<Real>::run_lines(const Lines& lines, const Work& work) const {
  if (writes_in_place_ && lines.rows > 1) {
    const Offsets& between_rows = lines.between_rows();
    return pipeline_.matrix()->multiply_columns(
        lines.grid(Operand::source).transposed().rows(),
        lines.grid(Operand::sink).transposed().rows(), lines.count,
        {lines.rows, between_rows[Operand::source], between_rows[Operand::sink]});
  }
  if (writes_in_place_ && lines.count >= pipeline_.fewest_lines())
    return pipeline_.transform_to_sink(lines, work);
  writer_.write(lines, pipeline_.results(lines, Operand::source, work), 1);
}

template class ColumnRunner<float>;
template class ColumnRunner<double>;

}  // namespace tilefft::cpu_backend
