#include "cpu/run/line_pipeline.hpp"

#include "cpu/fft/real_fft.hpp"
#include "cpu/fft/trig_fft.hpp"
#include "runtime/arguments.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Of the lines that take each step together, and stay in the nearest cache between steps.
constexpr std::ptrdiff_t together_bytes = 12 << 10;

template <class Real>
std::unique_ptr<LineFft<Real>> fft_for(const LineTask& task, long_index lines, bool overwrites) {
  if (task.trig.type != 0) return make_trig_fft<Real>(task, lines);
  const LineJob<Real> job{
      task.length, narrowed<Real>(task.factors), lines, task.inputs(), task.results(), overwrites};
  if (task.from == Domain::real) return make_real_fft(job);
  return task.from == Domain::half ? make_inverse_real_fft(job) : make_line_fft(job);
}

/// Short lines lie with no gaps, so that one loop can take many.
template <class Real>
std::ptrdiff_t bytes_of_line(const LineTasks& tasks) {
  long_index reals = 0;
  for (const LineTask* task : {&tasks.first, &tasks.last()}) {
    for (const Domain domain : {task->from, task->to})
      reals = std::max(reals, task->count(domain) * parts_of(domain));
  }
  const std::ptrdiff_t bytes = reals * sizeof(Real);
  return bytes <= 2 * cache_line ? bytes : skewed(bytes);
}

bool is_start_of_line(const Arc& arc) {
  return arc.head.first == 0 && arc.head.at == 0 && arc.head.count > 0 && arc.wrapped.count == 0;
}

/// The lines of an interleaved side that come together, so that memory is taken in long runs.
long_index neighbours_in(const Pass& pass, const BatchAxis& row, int operand) {
  if (!are_interleaved(pass, row.stride, operand)) return 1;
  const long_index most =
      std::clamp<long_index>(2 * cache_line / std::abs(row.stride[operand]), 1, 16);
  return row.length <= most + most / 2 ? row.length : most;
}

}  // namespace

template <class Real>
LinePipeline<Real>::LinePipeline(const Pass& pass, const BatchAxis& row)
    : Pipeline<Real>(pass, false),
      line_bytes_(bytes_of_line<Real>(this->tasks())),
      line_count_(pass.batch.count * pass.terms.count) {
  const long_index most = std::max<long_index>(row.length, 1);
  const long_index near = std::clamp<long_index>(together_bytes / line_bytes_ / 8 * 8, 1, most);
  const long_index neighbours =
      std::max(neighbours_in(pass, row, Operand::source),
               pass.sum().used ? 1 : neighbours_in(pass, row, Operand::sink));
  together_ =
      std::max(near, std::min<long_index>({neighbours, most, 4 * largest_own_bytes / line_bytes_}));
  const auto& [first, second] = this->tasks();
  const bool is_ready =
      this->reader().is_plain() && pass.source_side().contiguous && is_start_of_line(first.input);
  fft_ = fft_for<Real>(first, near, !is_ready);
  reads_in_place_ = is_ready && (first.reads_all() || fft_->clips_source());
  if (second) second_fft_ = fft_for<Real>(*second, near, true);
}

template <class Real>
bool LinePipeline<Real>::gives_only_output() const {
  return is_start_of_line(this->task().output) &&
         (this->task().writes_all() || (second_fft_ ? second_fft_ : fft_)->clips_sink());
}

template <class Real>
bool LinePipeline<Real>::shares_lines(int workers) const {
  if (workers == 1) return false;
  const long_index runs = (line_count_ + together_ - 1) / together_;
  const long_index turns = (runs + workers - 1) / workers;
  const bool leaves_idle = 4 * runs < 3 * turns * workers;
  return leaves_idle ? is_four_step<Real>(line_bytes_ / value_bytes<Real>)
                     : values_bytes() >= largest_own_bytes;
}

template <class Real>
std::ptrdiff_t LinePipeline<Real>::work_bytes(int workers) const {
  return values_bytes() + std::max({this->reader().work_bytes(together_), fft_->work_bytes(workers),
                                    second_fft_ ? second_fft_->work_bytes(workers) : 0});
}

template <class Real>
Rows LinePipeline<Real>::read(const Lines& lines, int operand, const Work& work) const {
  if (reads_in_place_) return lines.grid(operand).rows();
  const LineTask& first = this->tasks().first;
  const Grid values = values_in(work, first.from);
  this->reader().read(lines, operand, values,
                      fft_->clips_source() ? first.inputs() : first.count(first.from),
                      work.after(values_bytes()));
  return values.rows();
}

template <class Real>
void LinePipeline<Real>::transform(const Lines& lines, int operand, Rows results,
                                   const Work& work) const {
  const Work rest = work.after(values_bytes());
  const Rows in = read(lines, operand, work);
  if (!second_fft_) return fft_->transform(in, results, lines.count, rest);
  const Grid spectra = values_in(work, Domain::complex);
  fft_->transform(in, spectra.rows(), lines.count, rest);
  this->filter(lines, spectra, work.workers);
  second_fft_->transform(spectra.rows(), results, lines.count, rest);
}

template <class Real>
Grid LinePipeline<Real>::results(const Lines& lines, int operand, const Work& work) const {
  const Grid values = values_in(work, this->task().to);
  transform(lines, operand, values.rows(), work);
  return values;
}

template <class Real>
bool LinePipeline<Real>::add_squares(const Lines& lines, Rows sums, const Work& work) const {
  if (second_fft_ || !fft_->adds_squares()) return false;
  fft_->add_squares(read(lines, Operand::source, work), sums, lines.count,
                    work.after(values_bytes()));
  return true;
}

template class LinePipeline<float>;
template class LinePipeline<double>;

}  // namespace tilefft::cpu_backend
