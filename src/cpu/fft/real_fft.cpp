#include "cpu/fft/real_fft.hpp"

#include "cpu/fft/odd_real_fft.hpp"
#include "cpu/fft/wrapping_fft.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Calls `run(part)` for parts of a fold.
template <class Real, class Run>
void share_fold(const Fold<Real>& whole, int workers, const Run& run) {
  share_line(whole.end - 1, workers, [&](std::int64_t first, std::int64_t count) {
    run({whole.half, whole.roots, 1 + first, 1 + first + count});
  });
}

template <class Real>
class FoldedFft final : public WrappingFft<Real> {
 public:
  explicit FoldedFft(const LineJob<Real>& job)
      : WrappingFft<Real>(
            job, needs_buffer(job) ? job.length * sizeof(Real) : 0,
            make_line_fft<Real>({job.length / 2, {}, job.lines, (job.inputs + 1) / 2})),
        job_(job),
        kernels_(kernels_within<Real>(job.length / 4)),
        roots_(fold_roots<Real>(job.length)),
        weights_{job.factors.write_real / 2, job.factors.write_imaginary / 2} {}

  bool clips_source() const override {
    return job_.inputs % 2 == 0 && this->inner().clips_source();
  }
  bool clips_sink() const override { return is_cut(job_); }

  bool adds_squares() const override { return !is_cut_ && (job_.overwrites || needs_buffer(job_)); }
  void add_squares(Rows in, Rows sums, std::int64_t lines, const Work& work) const override {
    for (std::int64_t first = 0; first < lines; first += job_.lines) {
      const std::int64_t count = std::min(job_.lines, lines - first);
      const Rows pairs = job_.overwrites ? in.from(first) : this->own(work);
      this->inner().transform(in.from(first), pairs, count, this->rest(work));
      for (std::int64_t line = 0; line < count; ++line) {
        kernels_.fold_to_squares(this->reals_of(pairs, line), this->reals_of(sums, first + line),
                                 {job_.length / 2, roots_.from(0)}, weights_.re);
      }
    }
  }

 private:
  /// Whether the bins that are needed have no mirrors among them.
  static bool is_cut(const LineJob<Real>& job) {
    return job.results <= job.length / 4 + 1 &&
           job.results > kernels_within<Real>(job.length / 4).width;
  }
  /// Rows of bins are seldom aligned, which costs more than a short line's trip through the cache.
  static bool needs_buffer(const LineJob<Real>& job) {
    return is_cut(job) ||
           (!job.overwrites && job.length * std::ptrdiff_t{sizeof(Real)} < near_bytes);
  }

  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    const Rows pairs = own.stride > 0 ? own : (job_.overwrites ? in : out);
    this->inner().transform(in, pairs, lines, work);
    Fold<Real> kept{job_.length / 2, roots_.from(0)};
    if (is_cut_) kept.end = job_.results;
    share_fold(kept, work.workers, [&](const Fold<Real>& part) {
      kernels_.fold_to_bins(pairs, out, lines, part, !is_cut_, weights_);
    });
  }

  LineJob<Real> job_;
  bool is_cut_ = is_cut(job_);
  const Kernels<Real>& kernels_;
  Table<Real> roots_;
  Weights<Real> weights_;
};

template <class Real>
class UnfoldedFft final : public WrappingFft<Real> {
 public:
  explicit UnfoldedFft(const LineJob<Real>& job)
      : WrappingFft<Real>(job, job.overwrites ? 0 : job.length * sizeof(Real),
                          make_line_fft<Real>({job.length / 2,
                                               {1, job.factors.write_real, -job.factors.write_real},
                                               job.lines,
                                               job.length / 2,
                                               (job.results + 1) / 2})),
        job_(job),
        kernels_(kernels_within<Real>(job.length / 4)),
        roots_(fold_roots<Real>(job.length)) {}

  bool clips_sink() const override { return job_.results % 2 == 0 && this->inner().clips_sink(); }

 private:
  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    const Rows pairs = job_.overwrites ? in : own;
    for (std::int64_t line = 0; line < lines; ++line) {
      share_fold<Real>(
          {job_.length / 2, roots_.from(0)}, work.workers, [&](const Fold<Real>& part) {
            kernels_.fold_to_pairs(this->reals_of(in, line), this->reals_of(pairs, line), part,
                                   job_.factors.read_imaginary);
          });
    }
    this->inner().transform(pairs, out, lines, work);
  }

  LineJob<Real> job_;
  const Kernels<Real>& kernels_;
  Table<Real> roots_;
};

/// Takes the reals as complex values.
template <class Real>
class WidenedFft final : public WrappingFft<Real> {
 public:
  explicit WidenedFft(const LineJob<Real>& job)
      : WrappingFft<Real>(job, job.length * value_bytes<Real>, make_line_fft(job)), job_(job) {}

  bool clips_source() const override { return true; }
  bool clips_sink() const override { return true; }

 private:
  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    this->elements().widen(in, own, {lines, job_.inputs}, no_rows());
    for (std::int64_t line = 0; line < lines && !this->inner().clips_source(); ++line)
      std::fill_n(this->reals_of(own, line) + 2 * job_.inputs, 2 * (job_.length - job_.inputs), 0);
    const bool is_direct = job_.results == job_.length || this->inner().clips_sink();
    this->inner().transform(own, is_direct ? out : own, lines, work);
    if (!is_direct) this->elements().copy(own, out, {lines, 2 * job_.results}, no_rows());
    // A chirp leaves the sum of the reals a trace of an imaginary part.
    for (std::int64_t line = 0; line < lines; ++line) this->reals_of(out, line)[1] = 0;
  }

  LineJob<Real> job_;
};

/// Of an odd length. A bin and its mirror add up to twice the real part of the first alone.
template <class Real>
class NarrowedFft final : public WrappingFft<Real> {
 public:
  explicit NarrowedFft(const LineJob<Real>& job)
      : WrappingFft<Real>(job, job.length * value_bytes<Real>, make_line_fft(doubled(job))),
        job_(job) {}

  bool clips_source() const override { return true; }
  bool clips_sink() const override { return true; }

 private:
  static LineJob<Real> doubled(LineJob<Real> job) {
    job.factors.write_imaginary = job.factors.write_real *= 2;
    return job;
  }

  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    this->elements().copy(in, own, {lines, 2 * job_.inputs}, no_rows());
    for (std::int64_t line = 0; line < lines; ++line) {
      Real* const reals = this->reals_of(own, line);
      reals[0] /= 2;
      reals[1] = 0;
      if (!this->inner().clips_source())
        std::fill(reals + 2 * job_.inputs, reals + 2 * job_.length, 0);
    }
    this->inner().transform(own, own, lines, work);
    this->elements().real_part(own, out, {lines, job_.results}, no_rows());
  }

  LineJob<Real> job_;
};

/// The upper bins are the conjugates of the lower ones.
template <class Real>
class MirroredFft final : public WrappingFft<Real> {
 public:
  MirroredFft(const LineJob<Real>& job, std::unique_ptr<LineFft<Real>> half)
      : WrappingFft<Real>(job, 0, std::move(half)),
        length_(job.length),
        kernels_(kernels_within<Real>((job.length - 1) / 2)) {}

  bool clips_source() const override { return this->inner().clips_source(); }

 private:
  void transform_some(Rows in, Rows out, std::int64_t lines, Rows /*own*/,
                      const Work& work) const override {
    this->inner().transform(in, out, lines, work);
    share_line((length_ - 1) / 2, work.workers, [&](std::int64_t first, std::int64_t count) {
      kernels_.mirror_rows(this->past(out, 2 * (1 + first)),
                           this->past(out, 2 * (length_ - 1 - first)), {lines, count});
    });
  }

  std::int64_t length_;
  const Kernels<Real>& kernels_;
};

}  // namespace

template <class Real>
Table<Real> fold_roots(std::int64_t length) {
  const std::int64_t count = length / 4 + 1;
  Table<Real> table(count);
  const Roots roots(length);
  for (std::int64_t k = 0; k < count; ++k) table.set(k, roots.at<Real>(k));
  return table;
}

template <class Real>
std::unique_ptr<LineFft<Real>> make_real_fft(const LineJob<Real>& job) {
  LineJob<Real> half = job;
  half.results = std::min(job.results, job.length / 2 + 1);
  auto fft = make_unfolded_real_fft(half);
  if (!fft && job.length % 2 == 0) fft = std::make_unique<FoldedFft<Real>>(half);
  if (!fft) return std::make_unique<WidenedFft<Real>>(job);
  if (half.results == job.results) return fft;
  return std::make_unique<MirroredFft<Real>>(job, std::move(fft));
}

template <class Real>
std::unique_ptr<LineFft<Real>> make_inverse_real_fft(const LineJob<Real>& job) {
  if (job.length % 2 == 0) return std::make_unique<UnfoldedFft<Real>>(job);
  if (auto fft = make_hartley_fft(job)) return fft;
  return std::make_unique<NarrowedFft<Real>>(job);
}

template Table<float> fold_roots(std::int64_t);
template Table<double> fold_roots(std::int64_t);
template std::unique_ptr<LineFft<float>> make_real_fft(const LineJob<float>&);
template std::unique_ptr<LineFft<double>> make_real_fft(const LineJob<double>&);
template std::unique_ptr<LineFft<float>> make_inverse_real_fft(const LineJob<float>&);
template std::unique_ptr<LineFft<double>> make_inverse_real_fft(const LineJob<double>&);

}  // namespace tilefft::cpu_backend
