#include "cpu/run/runner_choice.hpp"

#include "cpu/plan/radices.hpp"
#include "cpu/run/group_runner.hpp"
#include "cpu/run/line_runner.hpp"
#include "cpu/run/sum_runner.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Whether the lines of the fastest axis are interleaved, and are enough to be worth a call.
template <class Real>
bool has_columns(const Pass& pass, const LineTask& task, int width) {
  const BatchAxis& row = pass.batch.axes[0];
  if (!are_interleaved(pass, row.stride) || row.length < std::min(width, 4)) return false;
  if (TrigMatrix<Real>::suits(task)) return row.length >= width || task.length <= 2 * row.length;
  if (ColumnTransform<Real>::tile_rows(task) * Lookahead::piece > 3 * cached_bytes()) return false;
  if (pass.batch.axes.size == 1 && task.length <= 64) return true;
  if (task.from == Domain::complex) return row.length * task.length >= 64;
  return row.length >= width && row.length * task.length >= 128;
}

/// Whether a line is too short or too awkward for vectors to run well within it.
template <class Real>
bool is_worth_transposing(const Pass& pass, const LineTasks& tasks, int width) {
  const LineTask& task = tasks.first;
  if (TrigMatrix<Real>::suits(task)) return false;
  const LineTask fft = fft_behind(task);
  const bool is_real = fft.from != Domain::complex;
  if (is_real && fft.length <= 64 && are_interleaved(pass, pass.batch.axes[0].stride)) return true;
  const bool is_odd = fft.length % 2 == 1;
  if (fft_behind(tasks.last()).to == Domain::real &&
      fft.length <= (is_odd ? 2 * width * width : 12))
    return true;
  // A prime that has no butterfly cannot be a line's first stage.
  const long_index core = is_real && !is_odd ? fft.length / 2 : fft.length;
  const long_index rough = rough_part(core);
  return core % 2 == 0 && core <= 256 && rough > 1 && has_stages(core) && core < rough * width;
}

}  // namespace

template <class Real>
std::unique_ptr<PassRunner> make_runner(const Pass& pass) {
  if (pass.sum().used) return std::make_unique<SumRunner<Real>>(pass);
  // A trend is fitted along whole lines.
  if (pass.batch.count > 1 && pass.source_side().chain.trend_terms == 0) {
    const LineTasks tasks = tasks_of(pass);
    const int width = available_kernels<Real>()[0]->width;
    if (has_columns<Real>(pass, tasks.first, std::max(width, 2)))
      return std::make_unique<GroupRunner<Real>>(pass, 0);
    const int axis = axis_to_walk(pass.batch, 8);
    if (pass.batch.axes[axis].length >= 2 * width && is_worth_transposing<Real>(pass, tasks, width))
      return std::make_unique<GroupRunner<Real>>(pass, axis);
  }
  return std::make_unique<LineRunner<Real>>(pass);
}

template std::unique_ptr<PassRunner> make_runner<float>(const Pass&);
template std::unique_ptr<PassRunner> make_runner<double>(const Pass&);

}  // namespace tilefft::cpu_backend
