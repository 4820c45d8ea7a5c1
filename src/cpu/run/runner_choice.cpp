#include "cpu/run/runner_choice.hpp"

#include "cpu/fft/line_fft.hpp"
#include "cpu/run/column_runner.hpp"
#include "cpu/run/line_runner.hpp"
#include "cpu/run/sum_runner.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Whether the lines of the fastest axis are interleaved, and are enough to be worth a call.
template <class Real>
bool has_columns(const Pass& pass, const Batch& batch, const LineTask& task, int width) {
  const BatchAxis& row = batch.axes[0];
  if (!are_interleaved(pass, row.stride) || row.length < std::min(width, 4)) return false;
  if (TrigMatrix<Real>::suits(task)) return row.length >= width || task.length <= 2 * row.length;
  // A tile that leaves the cache is only worth that for the sake of many columns.
  const long_index most_bytes = row.length < 4 * width ? cached_bytes() / 2 : 3 * cached_bytes();
  if (ColumnTransform<Real>::tile_rows(task) * Lookahead::piece > most_bytes) return false;
  if (batch.axes.size == 1 && task.length <= 64) return true;
  if (task.from == Domain::complex) return row.length * task.length >= 64;
  return row.length >= width && row.length * task.length >= 128;
}

/// Whether they make planes so small that a tile should take many.
template <class Real>
bool has_small_planes(const Pass& pass, const Batch& batch, const LineTask& task, int width) {
  const long_index row = batch.axes[0].length;
  if (batch.axes.size == 1 || !are_interleaved(pass, batch.axes[0].stride) || task.length > 12 ||
      batch.axes[1].length < 4 || row * batch.axes[1].length < 2 * width) {
    return false;
  }
  const bool is_plain = !pass.source_side().is_stepped() && !pass.sink_side().is_stepped() &&
                        !pass.sum().used && !pass.legs[0].form.filtered;
  // A matrix takes many planes where they lie.
  if (is_plain && row >= 4 && TrigMatrix<Real>::suits(task) && task.reads_all() &&
      task.writes_all())
    return false;
  return row * task.length < (is_plain && task.from == Domain::complex ? 64 : 160);
}

/// Whether a line is too short or too awkward for vectors to run well within it.
template <class Real>
bool is_worth_transposing(const Pass& pass, const Batch& batch, const LineTasks& tasks, int width) {
  const LineTask& task = tasks.first;
  if (TrigMatrix<Real>::suits(task)) return false;
  const LineTask fft = fft_behind(task);
  const bool is_real = fft.from != Domain::complex;
  if (is_real && fft.length <= 64 && are_interleaved(pass, batch.axes[0].stride)) return true;
  const bool is_odd = fft.length % 2 == 1;
  if (fft_behind(tasks.last()).to == Domain::real &&
      fft.length <= (is_odd ? 2 * width * width : 12))
    return true;
  return is_quicker_across<Real>(fft.length, is_real, batch.count);
}

/// Which lines come together, and whether vectors run across them.
struct Course {
  int axis;
  bool is_across;
  /// Of the fastest axis, that may share a tile.
  long_index rows = 1;
};

template <class Real>
Course course_through(const Pass& pass, const Batch& batch) {
  const long_index length = pass.legs[0].form.length;
  const bool detrends = pass.source_side().chain.trend_terms > 0;
  if (batch.count > 1 && (!detrends || length <= longest_column_trend)) {
    const LineTasks tasks = tasks_of(pass);
    const int width = available_kernels<Real>()[0]->width;
    if (has_small_planes<Real>(pass, batch, tasks.first, width))
      return {0, true, batch.axes[1].length};
    if (has_columns<Real>(pass, batch, tasks.first, std::max(width, 2))) return {0, true};
    const int axis = axis_to_walk(batch, 8);
    if (batch.axes[axis].length >= 2 * width &&
        (detrends || is_worth_transposing<Real>(pass, batch, tasks, width)))
      return {axis, true};
  }
  return {axis_to_walk(batch, length), false};
}

/// Whether to take the same term of several sums at a time, and not several terms of one.
bool sums_side_by_side(const Pass& pass) {
  const long_index length = pass.legs[0].form.length;
  const BatchAxis& items = pass.batch.axes[axis_to_walk(pass.batch, length)];
  const BatchAxis& terms = pass.terms.axes[axis_to_walk(pass.terms, length)];
  // Up to those for which a call is well worth making.
  const auto points = [&](const BatchAxis& axis) {
    return std::min<long_index>(axis.length * length, 1024);
  };
  const auto distance = [](const BatchAxis& axis) {
    return std::abs(axis.stride[Operand::source]);
  };
  const bool are_nearer = items.length > 1 && are_interleaved(pass, items.stride) &&
                          (distance(items) < distance(terms) || terms.length == 1);
  return are_nearer ? 16 * points(items) >= points(terms) : points(items) > points(terms);
}

template <class Real>
std::unique_ptr<PassRunner> make_sum_runner(const Pass& pass) {
  const bool side_by_side = sums_side_by_side(pass);
  const Batch& batch = side_by_side ? pass.batch : pass.terms;
  const auto [axis, is_across, rows] = course_through<Real>(pass, batch);
  std::unique_ptr<Pipeline<Real>> pipeline;
  if (is_across) {
    pipeline = std::make_unique<ColumnPipeline<Real>>(pass, batch.axes[axis], rows);
  } else {
    pipeline = std::make_unique<LinePipeline<Real>>(pass, batch.axes[axis]);
  }
  return std::make_unique<SumRunner<Real>>(pass, std::move(pipeline), side_by_side, axis);
}

}  // namespace

template <class Real>
std::unique_ptr<PassRunner> make_runner(const Pass& pass) {
  if (pass.sum().used) return make_sum_runner<Real>(pass);
  const auto [axis, is_across, rows] = course_through<Real>(pass, pass.batch);
  if (is_across) return std::make_unique<ColumnRunner<Real>>(pass, axis, rows);
  return std::make_unique<LineRunner<Real>>(pass, axis);
}

template std::unique_ptr<PassRunner> make_runner<float>(const Pass&);
template std::unique_ptr<PassRunner> make_runner<double>(const Pass&);

}  // namespace tilefft::cpu_backend
