// A transform that is another one, with some work before or after it.
#pragma once

#include "cpu/elements/elements.hpp"
#include "cpu/fft/line_fft.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {

/// Calls `run(first, count)` for runs of a line, which threads share if it is long.
template <class Run>
void share_line(std::int64_t count, int workers, const Run& run) {
  constexpr std::int64_t grain = 4096;
  if (workers == 1 || count <= 2 * grain) return run(0, count);
  const std::int64_t parts = count / grain;
  share_out(workers, parts, [&](int, Span span) {
    run(span.first * grain, (span.end == parts ? count : span.end * grain) - span.first * grain);
  });
}

/// It takes a few lines at a time through a buffer of its own, where they stay in cache.
template <class Real>
class WrappingFft : public LineFft<Real> {
 public:
  std::ptrdiff_t work_bytes(int workers) const final {
    return together_ * line_bytes_ + inner_->work_bytes(workers);
  }
  std::int64_t vectors_stored() const final { return inner_->vectors_stored(); }
  std::string describe() const override { return inner_->describe(); }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const final {
    for (std::int64_t line = 0; line < lines; line += together_) {
      transform_some(in.from(line), out.from(line), std::min(together_, lines - line), own(work),
                     rest(work));
    }
  }

 protected:
  /// The buffer has `line_bytes` for each of the job's lines.
  WrappingFft(const LineJob<Real>& job, std::ptrdiff_t line_bytes,
              std::unique_ptr<LineFft<Real>> inner)
      : together_(job.lines), line_bytes_(aligned(line_bytes)), inner_(std::move(inner)) {}

  virtual void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                              const Work& work) const = 0;

  const LineFft<Real>& inner() const { return *inner_; }
  const ElementKernels<Real>& elements() const { return elements_; }
  Rows own(const Work& work) const { return {work.space, line_bytes_}; }
  Work rest(const Work& work) const { return work.after(together_ * line_bytes_); }

  static Real* reals_of(Rows rows, std::int64_t line) {
    return reinterpret_cast<Real*>(rows[line]);
  }
  /// The same rows, from that many reals on.
  static Rows past(Rows rows, std::int64_t reals) {
    return rows.from(0, reals * std::ptrdiff_t{sizeof(Real)});
  }

 private:
  const ElementKernels<Real>& elements_ = element_kernels<Real>();
  std::int64_t together_;
  std::ptrdiff_t line_bytes_;
  std::unique_ptr<LineFft<Real>> inner_;
};

/// Stands for rows that do not exist.
inline Rows no_rows() { return {nullptr, 0}; }

}  // namespace tilefft::cpu_backend
