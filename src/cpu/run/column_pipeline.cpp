#include "cpu/run/column_pipeline.hpp"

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
Pace pace_of(const Pass& pass, const BatchAxis& axis, long_index rows, const LineTasks& tasks,
             const Kernels<Real>& kernels) {
  const long_index length = std::max<long_index>(rows_of_tile<Real>(tasks) - 1, 1);
  const long_index row = axis.length;
  const long_index all = kernels.vectors_in(row) * kernels.width;
  // Lines that are gathered should not leave the nearest cache.
  const long_index vectors =
      near_bytes / 3 / std::max(length, tasks.first.length / 2) / kernels.vector_bytes();
  const long_index near = std::max<long_index>(vectors / 2 * 2, 2) * kernels.width;
  if (rows > 1) return {row, 0, std::min(std::max<long_index>(near / row / 4 * 4, 4), rows)};
  if (!are_interleaved(pass, axis.stride))
    return {std::min({near, all, 16 * long_index{kernels.width}}), row % kernels.width};
  // Narrower vectors take each cache line twice, so they gain less by staying in the nearest cache.
  const bool is_near = length * row * value_bytes<Real> <= cached_bytes() / 2 &&
                       kernels.vector_bytes() == cache_line;
  const long_index bytes = is_near ? near_bytes / 2 : 4 * near_bytes;
  long_index run = std::clamp<long_index>(bytes / length / Lookahead::piece * Lookahead::piece,
                                          Lookahead::piece, 4 * Lookahead::piece);
  // The tile is there twice, with the stages' own space. Rows that lie far apart need their runs.
  if (2 * length * run > cached_bytes() && row * value_bytes<Real> < 4 * run) run /= 2;
  // Reals take half of such a run.
  if (!is_near && run == Lookahead::piece && row * value_bytes<Real> >= 8 * run &&
      (tasks.first.from == Domain::real || tasks.last().to == Domain::real))
    run *= 2;
  return {std::min<long_index>(run / value_bytes<Real>, all), row % kernels.width};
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
ColumnPipeline<Real>::ColumnPipeline(const Pass& pass, const BatchAxis& row, long_index rows)
    : Pipeline<Real>(pass, true),
      kernels_(kernels_within<Real>(rows * row.length)),
      pace_(pace_of(pass, row, rows, this->tasks(), kernels_)),
      first_(make_transform(pass, this->tasks().first)),
      row_bytes_(kernels_.vectors_in(pace_.lines()) * kernels_.vector_bytes()),
      real_row_bytes_(row_bytes_ / 2) {
  const LineTasks& tasks = this->tasks();
  if (tasks.second) second_.emplace(make_transform(pass, *tasks.second));
  const auto has_rows = [&](int operand, const LineSide& side, bool is_whole) {
    // A clip takes the rows to lie in order, and apart.
    const bool are_apart = pass.slots[0].stride[operand] >= row.length * value_bytes<Real>;
    return rows == 1 && row.stride[operand] == side.element_bytes() &&
           (is_whole || side.real || are_apart);
  };
  const bool reads_all = tasks.first.reads_all();
  reads_ = this->reader().is_plain() && first_.can_read() &&
           has_rows(Operand::source, pass.source_side(), reads_all) &&
           (!pass.sum().crossed || has_rows(Operand::second, pass.source_side(), reads_all));
  writes_ = (second_ ? *second_ : first_).can_write() &&
            has_rows(Operand::sink, pass.sink_side(), tasks.last().writes_all());

  for (std::ptrdiff_t* bytes : {&row_bytes_, &real_row_bytes_}) {
    if (*bytes > cache_line) *bytes = skewed(*bytes);
  }
  const bool has_reals = tasks.first.from == Domain::real || tasks.last().to == Domain::real;
  tile_bytes_ = aligned(rows_of_tile<Real>(tasks) * row_bytes_);
  rows_bytes_ = tile_bytes_ + (has_reals ? aligned(tasks.first.length * real_row_bytes_) : 0);
  own_bytes_ = rows_bytes_ + std::max({this->reader().work_bytes(pace_.lines()),
                                       first_.work_bytes(), second_ ? second_->work_bytes() : 0});
}

template <class Real>
ColumnTransform<Real> ColumnPipeline<Real>::make_transform(const Pass& pass,
                                                           const LineTask& task) const {
  const auto stride = [&](int operand, const LineSide& side) {
    const bool is_direct = !side.is_stepped() && !side.contiguous && side.arc.wrapped.count == 0;
    return is_direct ? pass.slots[0].stride[operand] : 0;
  };
  return {task, kernels_, pace_.lines(), stride(Operand::source, pass.source_side()),
          pass.sum().used ? 0 : stride(Operand::sink, pass.sink_side())};
}

template <class Real>
std::string ColumnPipeline<Real>::describe() const {
  return fmt::format("{}, {} across {} lines", first_.describe(), kernels_.name,
                     pace_.most * pace_.rows);
}

template <class Real>
Grid ColumnPipeline<Real>::own_grid(Domain domain, char* space) const {
  if (domain == Domain::real) return {space + tile_bytes_, sizeof(Real), real_row_bytes_};
  return {space, value_bytes<Real>, row_bytes_};
}

template <class Real>
void ColumnPipeline<Real>::transform_bare(Rows source, Rows sink, long_index count,
                                          const Work& work) const {
  const LineTask& task = this->task();
  Clip clips[2];
  first_.transform(side_in(source, task.input, task.count(task.from), clips[0]),
                   side_in(sink, task.output, task.count(task.to), clips[1]),
                   {work.space, row_bytes_}, count, work.after(rows_bytes_));
}

template <class Real>
inline void ColumnPipeline<Real>::transform(const Lines& lines, int operand, const Side& to,
                                            const Work& work) const {
  const LineTask& first = this->tasks().first;
  const bool fills = lines.total() >= kernels_.width;
  const Grid own = own_grid(first.from, work.space);
  Clip clip;
  Side from{own.transposed().rows()};
  if (reads_ && fills) {
    from = side_in(lines.grid(operand).transposed().rows(), first.input, first.count(first.from),
                   clip);
  } else {
    // Lanes that have no line must not slow the others with what they held before.
    if (!fills) std::memset(work.space, 0, rows_bytes_);
    this->reader().read(lines, operand, own, first_.skips_padding() ? 0 : first.count(first.from),
                        work.after(rows_bytes_));
  }

  const Rows tile(work.space, row_bytes_);
  const long_index columns = std::max<long_index>(lines.total(), kernels_.width);
  const Work rest = work.after(rows_bytes_);
  if (!second_) return first_.transform(from, to, tile, columns, rest);
  first_.transform(from, {tile}, tile, columns, rest);
  this->filter(lines, own_grid(Domain::complex, work.space), 1);
  second_->transform({tile}, to, tile, columns, rest);
}

template <class Real>
void ColumnPipeline<Real>::transform_to_sink(const Lines& lines, const Work& work) const {
  const LineTask& task = this->task();
  Clip clip;
  transform(lines, Operand::source,
            side_in(lines.grid(Operand::sink).transposed().rows(), task.output, task.count(task.to),
                    clip),
            work);
}

template <class Real>
Grid ColumnPipeline<Real>::results(const Lines& lines, int operand, const Work& work) const {
  const Grid own = own_grid(this->task().to, work.space);
  transform(lines, operand, {own.transposed().rows()}, work);
  return own;
}

template class ColumnPipeline<float>;
template class ColumnPipeline<double>;

}  // namespace tilefft::cpu_backend
