#include "cpu/fft/trig_fft.hpp"

#include <numbers>

#include "cpu/fft/real_fft.hpp"
#include "cpu/fft/trig_matrix.hpp"
#include "cpu/fft/wrapping_fft.hpp"

namespace tilefft::cpu_backend {
namespace {

using Turn = tile::complex<double>;

/// Factors with their two parts apart.
template <class Real>
class SplitRoots {
 public:
  SplitRoots() = default;
  /// Entry k is `factor` times power `first` + `step` k of the root of that `order`.
  SplitRoots(std::int64_t count, std::int64_t order, std::int64_t first, std::int64_t step,
             Turn factor)
      : count_(aligned(count * sizeof(Real)) / sizeof(Real)), table_(count_) {
    const Roots roots(order);
    for (std::int64_t k = 0; k < count; ++k) {
      const Turn root = roots.at<double>(first + step * k) * factor;
      table_.reals()[k] = static_cast<Real>(root.re);
      table_.reals()[count_ + k] = static_cast<Real>(root.im);
    }
  }

  Ends<Real> with(Ends<Real> ends) const {
    ends.root_re = table_.from(0);
    ends.root_im = ends.root_re + count_;
    return ends;
  }

 private:
  std::int64_t count_ = 0;
  Table<Real> table_;
};

/// A DST of types 2 to 4 is the DCT with one side reversed, and the other's signs alternating. To
/// reverse a side is to exchange its two ends, which a quarter turn of the roots does.
template <class Real>
class TrigFft : public WrappingFft<Real> {
 protected:
  TrigFft(const LineTask& task, std::int64_t lines, std::int64_t own_reals,
          std::unique_ptr<LineFft<Real>> inner)
      : WrappingFft<Real>({task.length, {}, lines}, own_reals * sizeof(Real), std::move(inner)),
        length(task.length),
        is_sine(task.trig.sine),
        gain(task.factors.write_real),
        edge(task.trig.orthogonal ? std::numbers::sqrt2 : 1) {}

  static LineJob<Real> inner_job(std::int64_t length, std::int64_t lines, bool is_inverse) {
    const std::int64_t bins = length / 2 + 1;
    return {length, {}, lines, is_inverse ? bins : length, is_inverse ? length : bins, true};
  }

  Turn turn(double size) const { return is_sine ? Turn{0, size} : Turn{size, 0}; }
  Real sign() const { return is_sine ? -1 : 1; }

  using Kernel = void (*)(const Ends<Real>&, Extent);
  /// `step` is 2 for the kernel that takes every other real.
  void run(Kernel kernel, const Ends<Real>& ends, Extent extent, int workers, int step = 1) const {
    share_line(extent.columns, workers, [&](std::int64_t first, std::int64_t count) {
      if (first == 0) return kernel(ends, {extent.rows, count});
      const auto moved = [](Rows rows, std::int64_t reals) {
        return rows.first == nullptr ? rows : TrigFft::past(rows, reals);
      };
      const bool has_roots = ends.root_re != nullptr;
      kernel(
          {moved(ends.values, 2 * first), moved(ends.forward, step * first),
           moved(ends.backward, -step * first), ends.weights,
           has_roots ? ends.root_re + first : nullptr, has_roots ? ends.root_im + first : nullptr},
          {extent.rows, count});
    });
  }

  /// The even elements in order, and then the odd ones backwards, times `odd`.
  void reorder(Rows in, Rows out, std::int64_t lines, Real odd, int workers) const {
    run(this->elements().part_ends[0], {in, out, this->past(out, length - 1), {1, odd}},
        {lines, length / 2}, workers);
    for (std::int64_t line = 0; length % 2 == 1 && line < lines; ++line)
      this->reals_of(out, line)[length / 2] = this->reals_of(in, line)[length - 1];
  }

  const std::int64_t length;
  const bool is_sine;
  const double gain;
  /// The weight of an element that is its own mirror image.
  const double edge;
};

template <class Real>
class FirstTrig final : public TrigFft<Real> {
 public:
  FirstTrig(const LineTask& task, std::int64_t lines, std::int64_t extended)
      : TrigFft<Real>(task, lines, extended + 3,
                      make_real_fft(this->inner_job(extended, lines, false))),
        half_(extended / 2) {}

 private:
  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    const int skipped = this->is_sine ? 1 : 0;
    const auto edge = static_cast<Real>(this->edge);
    const auto scale_ends = [&](Rows rows, Real factor) {
      for (std::int64_t line = 0; line < lines; ++line) {
        for (Real* end : {this->reals_of(rows, line), this->reals_of(rows, line) + half_})
          *end = this->is_sine ? 0 : *end * factor;
      }
    };
    this->elements().copy(in, this->past(own, skipped), {lines, this->length}, no_rows());
    this->elements().reverse(this->past(in, half_ - 1 - skipped), this->past(own, half_ + 1),
                             {lines, half_ - 1}, this->sign());
    scale_ends(own, edge);
    this->inner().transform(own, own, lines, work);
    // From bin 1's imaginary part on, the imaginary parts lie where real ones would.
    this->run(this->elements().part_ends[0],
              {this->past(own, 3 * skipped),
               out,
               no_rows(),
               {static_cast<Real>(this->gain) * this->sign()}},
              {lines, this->length}, work.workers);
    if (!this->is_sine && edge != 1) scale_ends(out, 1 / edge);
  }

  std::int64_t half_;
};

template <class Real>
class SecondTrig final : public TrigFft<Real> {
 public:
  SecondTrig(const LineTask& task, std::int64_t lines)
      : TrigFft<Real>(task, lines, task.length + 2,
                      make_real_fft(this->inner_job(task.length, lines, false))),
        roots_((task.length - 1) / 2, 4 * task.length, 1, 1, this->turn(2 * this->gain)) {}

 private:
  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    const std::int64_t n = this->length;
    const int first = this->is_sine ? 0 : 1;
    this->reorder(in, own, lines, this->sign(), work.workers);
    this->inner().transform(own, own, lines, work);
    this->run(this->elements().part_ends[0],
              roots_.with({this->past(own, 2),
                           this->past(out, first),
                           this->past(out, n - 2 + first),
                           {1, -this->sign()}}),
              {lines, (n - 1) / 2}, work.workers);
    for (std::int64_t line = 0; line < lines; ++line) {
      const Real* bins = this->reals_of(own, line);
      Real* results = this->reals_of(out, line);
      results[this->is_sine ? n - 1 : 0] = bins[0] * first_weight_;
      if (n % 2 == 0) results[n / 2 - 1 + first] = bins[n] * middle_weight_;
    }
  }

  SplitRoots<Real> roots_;
  Real first_weight_ = static_cast<Real>(2 * this->gain / this->edge);
  Real middle_weight_ = static_cast<Real>(std::numbers::sqrt2 * this->gain);
};

template <class Real>
class ThirdTrig final : public TrigFft<Real> {
 public:
  ThirdTrig(const LineTask& task, std::int64_t lines)
      : TrigFft<Real>(task, lines, task.length + 2,
                      make_inverse_real_fft(this->inner_job(task.length, lines, true))),
        roots_((task.length - 1) / 2, 4 * task.length, 1, 1, this->turn(this->gain)) {}

 private:
  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    const std::int64_t n = this->length;
    const int first = this->is_sine ? 0 : 1;
    this->run(this->elements().join_ends[0],
              roots_.with({this->past(own, 2),
                           this->past(in, first),
                           this->past(in, n - 2 + first),
                           {1, this->sign()}}),
              {lines, (n - 1) / 2}, work.workers);
    for (std::int64_t line = 0; line < lines; ++line) {
      const Real* reals = this->reals_of(in, line);
      Real* bins = this->reals_of(own, line);
      bins[0] = reals[this->is_sine ? n - 1 : 0] * first_weight_;
      if (n % 2 == 0) bins[n] = reals[n / 2 - 1 + first] * middle_weight_;
    }
    this->inner().transform(own, own, lines, work);
    this->run(this->elements().join_ends[0], {out, own, this->past(own, n - 1), {1, this->sign()}},
              {lines, n / 2}, work.workers);
    for (std::int64_t line = 0; n % 2 == 1 && line < lines; ++line)
      this->reals_of(out, line)[n - 1] = this->reals_of(own, line)[n / 2];
  }

  SplitRoots<Real> roots_;
  Real first_weight_ = static_cast<Real>(this->gain * this->edge);
  Real middle_weight_ = static_cast<Real>(std::numbers::sqrt2 * this->gain);
};

/// Each even element and its mirror image are one value of a complex FFT of half the length.
template <class Real>
class EvenFourthTrig final : public TrigFft<Real> {
 public:
  EvenFourthTrig(const LineTask& task, std::int64_t lines)
      : TrigFft<Real>(task, lines, task.length, make_line_fft<Real>({task.length / 2, {}, lines})),
        before_(task.length / 2, 8 * task.length, 1, 4, this->turn(1)),
        after_(task.length / 2, 2 * task.length, 0, 1, {2 * this->gain, 0}) {}

 private:
  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    const Extent extent{lines, this->length / 2};
    this->run(this->elements().join_ends[1],
              before_.with({own, in, this->past(in, this->length - 1), {1, this->sign()}}), extent,
              work.workers, 2);
    this->inner().transform(own, own, lines, work);
    this->elements().part_ends[1](after_.with({own, out, no_rows(), {1, -this->sign()}}), extent);
  }

  SplitRoots<Real> before_;
  SplitRoots<Real> after_;
};

template <class Real>
class OddFourthTrig final : public TrigFft<Real> {
 public:
  OddFourthTrig(const LineTask& task, std::int64_t lines)
      : TrigFft<Real>(task, lines, 3 * task.length, make_line_fft<Real>({task.length, {}, lines})),
        before_(task.length, 2 * task.length, 0, 1, {1, 0}),
        after_(task.length, 8 * task.length, 1, 2, this->turn(2 * this->gain)) {}

 private:
  void transform_some(Rows in, Rows out, std::int64_t lines, Rows own,
                      const Work& work) const override {
    const Extent extent{lines, this->length};
    const Rows reals = this->past(own, 2 * this->length);
    this->reorder(in, reals, lines, -this->sign(), work.workers);
    this->run(this->elements().join_ends[0], before_.with({own, reals, no_rows()}), extent,
              work.workers);
    this->inner().transform(own, own, lines, work);
    this->run(this->elements().part_ends[0],
              after_.with({own, this->is_sine ? no_rows() : out,
                           this->is_sine ? this->past(out, this->length - 1) : no_rows()}),
              extent, work.workers);
  }

  SplitRoots<Real> before_;
  SplitRoots<Real> after_;
};

template <class Real>
class ShortTrig final : public LineFft<Real> {
 public:
  explicit ShortTrig(const LineTask& task) : matrix_(task) {}

  std::ptrdiff_t work_bytes(int /*workers*/) const override { return 0; }
  std::int64_t vectors_stored() const override { return 0; }
  std::string describe() const override { return "a matrix, within the line"; }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& /*work*/) const override {
    matrix_.multiply_lines(in, out, lines);
  }

 private:
  TrigMatrix<Real> matrix_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineFft<Real>> make_trig_fft(const LineTask& task, std::int64_t lines) {
  if (TrigMatrix<Real>::suits(task)) return std::make_unique<ShortTrig<Real>>(task);
  switch (task.trig.type) {
    case 1:
      return std::make_unique<FirstTrig<Real>>(task, lines, task.trig.fft_length(task.length));
    case 2:
      return std::make_unique<SecondTrig<Real>>(task, lines);
    case 3:
      return std::make_unique<ThirdTrig<Real>>(task, lines);
    default:
      if (task.length % 2 == 0) return std::make_unique<EvenFourthTrig<Real>>(task, lines);
      return std::make_unique<OddFourthTrig<Real>>(task, lines);
  }
}

template std::unique_ptr<LineFft<float>> make_trig_fft(const LineTask&, std::int64_t);
template std::unique_ptr<LineFft<double>> make_trig_fft(const LineTask&, std::int64_t);

}  // namespace tilefft::cpu_backend
