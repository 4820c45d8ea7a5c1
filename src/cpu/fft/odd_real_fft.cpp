#include "cpu/fft/odd_real_fft.hpp"

#include <fmt/format.h>

#include "cpu/fft/column_fft.hpp"
#include "cpu/plan/radices.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {
namespace {

template <class Real>
class OddRealFft final : public LineFft<Real> {
 public:
  OddRealFft(const LineJob<Real>& job, const Kernels<Real>& kernels, std::int64_t rows)
      : kernels_(kernels),
        rows_(rows),
        columns_(job.length / rows),
        bins_(rows / 2 + 1),
        first_(kernels, RadixChooser(kernels, rows_).radices_of(rows_, 0, 0), tile),
        second_(kernels, RadixChooser(kernels, columns_).radices_of(columns_, 0, 0),
                tile + kernels.width, sign_of(job.factors),
                {weights_of(job.factors).re / 2, weights_of(job.factors).im / 2}),
        twiddles_((rows_ + 1) * pitch / value),
        factors_((first_tiles() + 1) * bins_) {
    const Roots roots(job.length);
    for (std::int64_t k = 0; k < bins_; ++k) {
      for (std::int64_t pair = 0; pair < std::min(tile, columns_ / 2); ++pair) {
        twiddles_.set(k * pitch / value + pair, roots.at<Real>(k * 2 * pair));
        twiddles_.set((rows_ - k) * pitch / value + pair, roots.at<Real>(k * (2 * pair + 1)));
      }
      for (std::int64_t index = 0; index <= first_tiles(); ++index)
        factors_.set(index * bins_ + k, roots.at<Real>(k * first_column(index)));
    }
  }

  std::ptrdiff_t work_bytes(int workers) const override {
    return workers * own_bytes() + columns_ * skewed(bins_ * value);
  }
  std::int64_t vectors_stored() const override {
    const std::int64_t stages = first_.stages() + second_.stages();
    return stages * kernels_.vectors_in(bins_) * columns_;
  }
  std::string describe() const override {
    return fmt::format("radices {} on pairs, then {}, {} within the line", first_.describe(),
                       second_.describe(), kernels_.name);
  }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const override {
    const Rows middle(work.space + work.workers * own_bytes(), skewed(bins_ * value));
    const auto trip = [&](std::int64_t tiles, const auto& run) {
      share_out(work.workers, tiles, [&](int worker, Span span) {
        const Work own{work.space + worker * own_bytes(), 1,
                       work.workers > 1 ? nullptr : work.ahead};
        for (std::int64_t index = span.first; index < span.end; ++index) {
          count_work(rows_ * columns_ / tiles);
          run(index, own);
        }
      });
    };
    for (std::int64_t line = 0; line < lines; ++line) {
      trip(first_tiles(), [&](std::int64_t index, const Work& own) {
        run_first(index, in[line], middle, own);
        if (index + 1 == first_tiles()) run_first(index + 1, in[line], middle, own);
      });
      trip(second_tiles(),
           [&](std::int64_t index, const Work& own) { run_second(index, middle, out[line], own); });
    }
  }

 private:
  static constexpr std::ptrdiff_t value = value_bytes<Real>;
  /// The complex columns that move together, and a row that has room for a vector more.
  static constexpr std::int64_t tile = Lookahead::piece / value;
  static constexpr std::ptrdiff_t pitch = Lookahead::piece + cache_line;

  std::int64_t whole_vectors_of(std::int64_t count) const {
    return count / kernels_.width * kernels_.width;
  }
  /// One more follows them, of the last vector of a row.
  std::int64_t first_tiles() const { return (whole_vectors_of(columns_ / 2) + tile - 1) / tile; }
  std::int64_t first_column(std::int64_t index) const {
    return index < first_tiles() ? 2 * index * tile : columns_ - 2 * kernels_.width;
  }
  /// The last also takes what is left after the whole vectors.
  std::int64_t second_tiles() const { return (whole_vectors_of(bins_) + tile - 1) / tile; }
  std::ptrdiff_t tile_bytes() const { return std::max(rows_ + 1, columns_) * pitch; }
  std::ptrdiff_t own_bytes() const {
    return tile_bytes() + std::max(first_.work_bytes(), second_.work_bytes());
  }

  void run_first(std::int64_t index, const char* line, Rows middle, const Work& work) const {
    const std::int64_t column = first_column(index);
    const std::int64_t pairs = std::min(tile, whole_vectors_of((columns_ - column) / 2));
    const Rows own(work.space, pitch);
    first_.transform({{line + column * value / 2, columns_ * value / 2}}, {own}, pairs,
                     work.after(tile_bytes()));
    kernels_.untangle_rows(own, rows_, pairs);
    const Real* factors = factors_.from(index * bins_);
    kernels_.transpose_twiddled(own, {middle[column], 2 * middle.stride}, {bins_, pairs},
                                twiddles_.from(0), factors);
    kernels_.transpose_twiddled({own[rows_], -pitch}, {middle[column + 1], 2 * middle.stride},
                                {bins_, pairs}, twiddles_.from(rows_ * pitch / value), factors);
  }

  /// Bin k + `rows_` j is in row j. Past the middle row they are the mirrors of those that no
  /// column gives.
  void run_second(std::int64_t index, Rows middle, char* line, const Work& work) const {
    const std::int64_t k = index * tile;
    const std::int64_t count = index + 1 == second_tiles() ? bins_ - k : tile;
    const std::int64_t half = columns_ / 2;
    const Rows own(work.space, pitch);
    second_.transform({middle.from(0, k * value)}, {own}, count, work.after(tile_bytes()));
    kernels_.mirror_rows({own[columns_ - 1], -pitch}, {line + (rows_ - k) * value, rows_ * value},
                         {half, count});
    kernels_.copy_rows(own, {line + k * value, rows_ * value}, {half + 1, count});
  }

  const Kernels<Real>& kernels_;
  std::int64_t rows_;
  std::int64_t columns_;
  /// Of a column.
  std::int64_t bins_;
  ColumnFft<Real> first_;
  ColumnFft<Real> second_;
  /// A twiddle is one of those of the first tile, times a factor for its tile and bin.
  Table<Real> twiddles_;
  Table<Real> factors_;
};

template <class Real>
class HartleyFft final : public LineFft<Real> {
 public:
  HartleyFft(const LineJob<Real>& job, std::unique_ptr<LineFft<Real>> forward)
      : kernels_(*available_kernels<Real>()[0]),
        length_(job.length),
        factors_(job.factors),
        line_bytes_(aligned((job.length / 2 + 1) * value_bytes<Real>)),
        forward_(std::move(forward)) {}

  std::ptrdiff_t work_bytes(int workers) const override {
    return line_bytes_ + forward_->work_bytes(workers);
  }
  std::int64_t vectors_stored() const override { return forward_->vectors_stored(); }
  std::string describe() const override { return "Hartley, " + forward_->describe(); }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const override {
    auto* own = reinterpret_cast<Real*>(work.space);
    for (std::int64_t line = 0; line < lines; ++line) {
      kernels_.add_parts(reinterpret_cast<const Real*>(in[line]), own, length_,
                         {1, factors_.read_imaginary});
      forward_->transform({own, 0}, {own, 0}, 1, work.after(line_bytes_));
      kernels_.add_parts(own, reinterpret_cast<Real*>(out[line]), length_,
                         {factors_.write_real, -factors_.write_real});
    }
  }

 private:
  const Kernels<Real>& kernels_;
  std::int64_t length_;
  PassFactors<Real> factors_;
  std::ptrdiff_t line_bytes_;
  std::unique_ptr<LineFft<Real>> forward_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineFft<Real>> make_odd_real_fft(const LineJob<Real>& job,
                                                 const Kernels<Real>& kernels, std::int64_t rows) {
  return std::make_unique<OddRealFft<Real>>(job, kernels, rows);
}

template <class Real>
std::unique_ptr<LineFft<Real>> make_hartley_fft(const LineJob<Real>& job) {
  auto forward = make_unfolded_real_fft<Real>({job.length});
  if (forward == nullptr) return nullptr;
  return std::make_unique<HartleyFft<Real>>(job, std::move(forward));
}

template std::unique_ptr<LineFft<float>> make_odd_real_fft(const LineJob<float>&,
                                                           const Kernels<float>&, std::int64_t);
template std::unique_ptr<LineFft<double>> make_odd_real_fft(const LineJob<double>&,
                                                            const Kernels<double>&, std::int64_t);
template std::unique_ptr<LineFft<float>> make_hartley_fft(const LineJob<float>&);
template std::unique_ptr<LineFft<double>> make_hartley_fft(const LineJob<double>&);

}  // namespace tilefft::cpu_backend
