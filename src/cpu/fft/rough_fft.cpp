#include "cpu/fft/rough_fft.hpp"

#include <bit>

#include <fmt/format.h>

#include "cpu/elements/elements.hpp"
#include "cpu/fft/column_fft.hpp"
#include "cpu/plan/radices.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {
namespace {

/// By decimation in time. Each row takes every so many points and transforms them, and the columns
/// then give the results in order.
template <class Real>
class RoughFft final : public LineFft<Real> {
 public:
  RoughFft(const LineJob<Real>& job, std::int64_t rough)
      : rows_(job.length / rough),
        columns_(rough),
        row_bytes_(skewed(rough * value)),
        first_(make_line_fft<Real>({rough, {job.factors.read_imaginary}})),
        second_(kernels_,
                RadixChooser(kernels_, rows_).radices_of(rows_, row_bytes_, rough * value),
                tile + kernels_.width, sign_of(job.factors),
                weights_of<Real>({1, job.factors.write_real, job.factors.write_imaginary})),
        twiddles_(job.length) {
    const Roots roots(job.length);
    for (std::int64_t row = 0; row < rows_; ++row) {
      count_work(rough);
      for (std::int64_t k = 0; k < rough; ++k)
        twiddles_.set(row * rough + k, roots.at<Real>(row * k));
    }
  }

  std::ptrdiff_t work_bytes(int workers) const override {
    return rows_ * row_bytes_ + std::max(workers * own_bytes(), first_->work_bytes(workers));
  }
  std::int64_t vectors_stored() const override { return rows_ * first_->vectors_stored(); }
  std::string describe() const override {
    return fmt::format("{}, then radices {}", first_->describe(), second_.describe());
  }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const override {
    const Rows middle(work.space, row_bytes_);
    const Work rest = work.after(rows_ * row_bytes_);
    const auto own = [&](int worker) {
      return Work{rest.space + worker * own_bytes(), 1, work.workers > 1 ? nullptr : work.ahead};
    };
    // Threads share each row if there are too few rows.
    const bool shares_rows = rows_ < 2 * run * work.workers && is_four_step<Real>(2 * columns_);
    for (std::int64_t line = 0; line < lines; ++line) {
      share_items(shares_rows ? 1 : work.workers, {0, rows_}, run, [&](int worker, Span span) {
        for (std::int64_t row = span.first; row < span.end; row += run)
          run_rows(in[line], middle, row, shares_rows ? rest : own(worker));
      });
      const std::int64_t tiles = (columns_ - kernels_.width) / tile + 1;
      share_out(work.workers, tiles, [&](int worker, Span span) {
        for (std::int64_t index = span.first; index < span.end; ++index) {
          const std::int64_t count = index + 1 == tiles ? columns_ - index * tile : tile;
          count_work(count * rows_);
          second_.transform({middle.from(0, index * tile * value)},
                            {{out[line] + index * tile * value, columns_ * value}}, count,
                            own(worker));
        }
      });
    }
  }

 private:
  static constexpr std::ptrdiff_t value = value_bytes<Real>;
  /// The rows, and the columns, that move together.
  static constexpr std::int64_t run = 2 * cache_line / value;
  static constexpr std::int64_t tile = Lookahead::piece / value;

  std::ptrdiff_t own_bytes() const { return std::max(first_->work_bytes(1), second_.work_bytes()); }

  void run_rows(const char* line, Rows middle, std::int64_t first, const Work& work) const {
    const std::int64_t count = std::min(run, rows_ - first);
    const Rows rows = middle.from(first);
    elements_.transpose[std::countr_zero(std::size_t{value})]({line + first * value, rows_ * value},
                                                              rows, {columns_, count});
    for (std::int64_t row = 0; row < count; ++row) {
      count_work(columns_);
      first_->transform(rows.from(row), rows.from(row), 1, work);
      elements_.multiply_complex[0](rows.from(row), rows.from(row), {1, 2 * columns_},
                                    {twiddles_.from((first + row) * columns_), 0});
    }
  }

  const Kernels<Real>& kernels_ = *available_kernels<Real>()[0];
  const ElementKernels<Real>& elements_ = element_kernels<Real>();
  std::int64_t rows_;
  std::int64_t columns_;
  std::ptrdiff_t row_bytes_;
  std::unique_ptr<LineFft<Real>> first_;
  ColumnFft<Real> second_;
  Table<Real> twiddles_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineFft<Real>> make_rough_fft(const LineJob<Real>& job, std::int64_t rough) {
  return std::make_unique<RoughFft<Real>>(job, rough);
}

template std::unique_ptr<LineFft<float>> make_rough_fft(const LineJob<float>&, std::int64_t);
template std::unique_ptr<LineFft<double>> make_rough_fft(const LineJob<double>&, std::int64_t);

}  // namespace tilefft::cpu_backend
