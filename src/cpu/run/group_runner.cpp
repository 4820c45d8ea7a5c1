#include "cpu/run/group_runner.hpp"

#include <cstring>

#include <fmt/format.h>

namespace tilefft::cpu_backend {
namespace {

/// A chirp is shorter where an arc is, so the two transforms around a filter differ.
template <class Real>
long_index rows_of_tile(const LineTasks& tasks) {
  const long_index first = ColumnTransform<Real>::tile_rows(tasks.first);
  return tasks.second ? std::max(first, ColumnTransform<Real>::tile_rows(*tasks.second)) : first;
}

/// Memory is fastest in runs of several cache lines, but a tile should stay in cache.
template <class Real>
long_index lines_in_tile(const Pass& pass, int axis, const LineTasks& tasks,
                         const Kernels<Real>& kernels) {
  const long_index length = std::max<long_index>(rows_of_tile<Real>(tasks) - 1, 1);
  const long_index row = pass.batch.axes[axis].length;
  const long_index all = kernels.vectors_in(row) * kernels.width;
  if (!are_interleaved(pass, pass.batch.axes[axis].stride)) {
    const long_index vectors = near_bytes / 3 /
                               std::max<long_index>(length, tasks.first.length / 2) /
                               kernels.vector_bytes();
    return std::min(std::clamp<long_index>(vectors / 2 * 2, 2, 16) * kernels.width, all);
  }
  // Narrower vectors take each cache line twice, so they gain less by staying in the nearest cache.
  const bool is_near = length * row * value_bytes<Real> <= cached_bytes() / 2 &&
                       kernels.vector_bytes() == cache_line;
  const long_index bytes = is_near ? near_bytes / 2 : 4 * near_bytes;
  const long_index run = std::clamp<long_index>(
      bytes / length / Lookahead::piece * Lookahead::piece, Lookahead::piece, 4 * Lookahead::piece);
  return std::min<long_index>(run / value_bytes<Real>, all);
}

/// The rows of a side in the order of their indices. Those that do not exist are clipped.
Side side_in(Rows memory, const Arc& arc, long_index count, Clip& clip) {
  const Rows rows = memory.from(arc.head.at - arc.head.first);
  if (arc.head.count == count) return {rows};
  clip.begin = memory[arc.head.at];
  clip.bytes = arc.head.count * memory.stride;
  return {rows, &clip};
}

}  // namespace

template <class Real>
GroupRunner<Real>::GroupRunner(const Pass& pass, int axis)
    : tasks_(tasks_of(pass)),
      axis_(axis),
      kernels_(kernels_within<Real>(pass.batch.axes[axis].length)),
      reader_(pass, tasks_.first),
      writer_(pass.legs[0].form, parts_of(tasks_.last().to)),
      is_cached_(pass.bytes_moved() <= cached_bytes()),
      pace_{lines_in_tile(pass, axis, tasks_, kernels_),
            pass.batch.axes[axis].length % kernels_.width},
      first_(make_transform(pass, tasks_.first)),
      row_bytes_(kernels_.vectors_in(pace_.most + pace_.spare) * kernels_.vector_bytes()),
      real_row_bytes_(row_bytes_ / 2) {
  if (tasks_.second) {
    filter_.emplace(tasks_.first);
    second_.emplace(make_transform(pass, *tasks_.second));
  }
  const BatchAxis& row = pass.batch.axes[axis];
  const Offsets& along = pass.slots[0].stride;
  const auto has_rows = [&](int operand, const LineSide& side, bool is_whole) {
    // A clip takes the rows to lie in order, and apart.
    return row.stride[operand] == side.element_bytes() &&
           (is_whole || side.real || along[operand] >= row.length * value_bytes<Real>);
  };
  reads_ = reader_.is_plain() && first_.can_read() &&
           has_rows(Operand::source, pass.source_side(), tasks_.first.reads_all());
  writes_ = writer_.is_plain() && (second_ ? *second_ : first_).can_write() &&
            has_rows(Operand::sink, pass.sink_side(), tasks_.last().writes_all());

  for (std::ptrdiff_t* bytes : {&row_bytes_, &real_row_bytes_}) {
    if (*bytes > cache_line) *bytes = skewed(*bytes);
  }
  const bool has_reals = tasks_.first.from == Domain::real || tasks_.last().to == Domain::real;
  tile_bytes_ = aligned(rows_of_tile<Real>(tasks_) * row_bytes_);
  rows_bytes_ = tile_bytes_ + (has_reals ? aligned(tasks_.first.length * real_row_bytes_) : 0);
  own_bytes_ = rows_bytes_ + std::max(first_.work_bytes(), second_ ? second_->work_bytes() : 0);

  if (!reads_ || !writes_ || second_) return;
  if (first_.matrix() != nullptr && axis == 0) pace_.rows = 512;
  if (pass.batch.count == row.length && row.length <= pace_.most + pace_.spare)
    lone_ = {along[Operand::source], along[Operand::sink], row.length};
}

template <class Real>
ColumnTransform<Real> GroupRunner<Real>::make_transform(const Pass& pass,
                                                        const LineTask& task) const {
  const auto stride = [&](int operand, const LineSide& side, bool is_plain) {
    const bool is_direct = is_plain && !side.contiguous && side.arc.wrapped.count == 0;
    return is_direct ? pass.slots[0].stride[operand] : 0;
  };
  return {task, kernels_, pace_.most + pace_.spare,
          stride(Operand::source, pass.source_side(), reader_.is_plain()),
          stride(Operand::sink, pass.sink_side(), writer_.is_plain())};
}

template <class Real>
std::string GroupRunner<Real>::describe() const {
  return fmt::format("{}, {} across {} lines", first_.describe(), kernels_.name, pace_.most);
}

template <class Real>
auto GroupRunner<Real>::shortcut() const -> Shortcut {
  if (!lone_) return nullptr;
  return [](const PassRunner& runner, const char* source, char* sink, char* space) {
    const auto& self = static_cast<const GroupRunner&>(runner);
    self.run_bare({source, self.lone_->source_stride}, {sink, self.lone_->sink_stride},
                  self.lone_->count, {space});
  };
}

template <class Real>
void GroupRunner<Real>::run(const Problem& problem, const Launch& launch, Span items,
                            const Work& work) const {
  const Pass& pass = launch.pass;
  const long_index most = pace_.most;
  const bool looks_ahead = !is_cached_ && work.ahead == nullptr && vectors_stored() > 0;
  const auto stays = [&](int operand, const LineSide& side) {
    return looks_ahead && stays_cached(stored_arc(side).count(), most * side.element_bytes(),
                                       pass.slots[0].stride[operand]);
  };
  const bool reads_ahead = stays(Operand::source, pass.source_side());
  const bool writes_ahead =
      stays(Operand::sink, pass.sink_side()) && !writes_what_it_reads(launch, launch);
  const long_index row = pass.batch.axes[axis_].length;
  const long_index step = items_before(pass.batch, axis_);
  const bool takes_rows =
      row <= 8 * most && items.end - items.first >= 4 * row * step * work.workers;
  const long_index grain = step * (takes_rows ? row : most);
  share_items(work.workers, items, grain, [&](int worker, Span span) {
    char* const own = work.space + worker * own_bytes_;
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
                      next(writes_ahead, Operand::sink, pass.sink_side()),
                      lines.count * vectors_stored());
      run_lines(lines, {own, 1, &ahead});
    });
  });
}

template <class Real>
Grid GroupRunner<Real>::own_grid(Domain domain, char* space) const {
  if (domain == Domain::real) return {space + tile_bytes_, sizeof(Real), real_row_bytes_};
  return {space, value_bytes<Real>, row_bytes_};
}

template <class Real>
void GroupRunner<Real>::run_bare(Rows source, Rows sink, long_index count, const Work& work) const {
  const LineTask& task = tasks_.first;
  Clip clips[2];
  first_.transform(side_in(source, task.input, task.count(task.from), clips[0]),
                   side_in(sink, task.output, task.count(task.to), clips[1]),
                   {work.space, row_bytes_}, count, work.after(rows_bytes_));
}

template <class Real>
void GroupRunner<Real>::run_lines(const Lines& lines, const Work& work) const {
  const Rows source = lines.grid(Operand::source).transposed().rows();
  const Rows sink = lines.grid(Operand::sink).transposed().rows();
  if (lines.rows > 1) {
    const Offsets& between_rows = lines.batch.axes[1].stride;
    return first_.matrix()->multiply_columns(
        source, sink, lines.count,
        {lines.rows, between_rows[Operand::source], between_rows[Operand::sink]});
  }
  const LineTask& first = tasks_.first;
  const LineTask& last = tasks_.last();
  const bool fills = lines.count >= kernels_.width;
  const Grid in = own_grid(first.from, work.space);
  const Grid out = own_grid(last.to, work.space);
  Clip clips[2];
  Side from{in.transposed().rows()};
  Side to{out.transposed().rows()};
  if (writes_ && fills) to = side_in(sink, last.output, last.count(last.to), clips[1]);
  if (reads_ && fills) {
    from = side_in(source, first.input, first.count(first.from), clips[0]);
  } else {
    // Lanes that have no line must not slow the others with what they held before.
    if (!fills) std::memset(work.space, 0, rows_bytes_);
    reader_.read(lines, Operand::source, in, first_.skips_padding() ? 0 : first.count(first.from),
                 work);
  }

  const Rows tile(work.space, row_bytes_);
  const long_index columns = std::max<long_index>(lines.count, kernels_.width);
  const Work rest = work.after(rows_bytes_);
  first_.transform(from, second_ ? Side{tile} : to, tile, columns, rest);
  if (second_) {
    filter_->run(lines, own_grid(Domain::complex, work.space), 1);
    second_->transform({tile}, to, tile, columns, rest);
  }
  if (!writes_ || !fills) writer_.write(lines, out, 1);
}

template class GroupRunner<float>;
template class GroupRunner<double>;

}  // namespace tilefft::cpu_backend
