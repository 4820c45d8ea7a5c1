#include "cpu/fft/four_step_fft.hpp"

#include <fmt/format.h>

#include "cpu/fft/column_fft.hpp"
#include "cpu/plan/radices.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {
namespace {

template <class Real>
class FourStepFft final : public LineFft<Real> {
 public:
  FourStepFft(const LineJob<Real>& job, const Kernels<Real>& kernels, std::int64_t rows)
      : kernels_(kernels),
        rows_(rows),
        columns_(job.length / rows),
        tile_(Lookahead::piece / value),
        first_(kernels, RadixChooser(kernels, rows_).radices_of(rows_, columns_ * value, 0), tile_,
               job.factors.read_imaginary),
        second_(kernels,
                RadixChooser(kernels, columns_).radices_of(columns_, rows_ * value, rows_ * value),
                tile_ + (rows_ % kernels.width == 0 ? 0 : kernels.width), sign_of(job.factors),
                weights_of(job.factors)),
        twiddles_(rows_ * first_.row_bytes() / value),
        factors_(rows_ * (tiles_in(columns_) + 1)) {
    const Roots roots(job.length);
    const Real sign = job.factors.read_imaginary;
    for (std::int64_t k = 0; k < rows_; ++k) {
      for (std::int64_t column = 0; column < std::min(tile_, columns_); ++column)
        twiddles_.set(k * first_.row_bytes() / value + column, roots.at<Real>(k * column), sign);
    }
    for (std::int64_t tile = 0; tile <= tiles_in(columns_); ++tile) {
      const std::int64_t column = std::min(tile * tile_, columns_ - kernels.width);
      for (std::int64_t k = 0; k < rows_; ++k)
        factors_.set(tile * rows_ + k, roots.at<Real>(k * column), sign);
    }
  }

  std::ptrdiff_t work_bytes(int workers) const override {
    return workers * own_bytes() + columns_ * skewed(rows_ * value);
  }
  std::int64_t vectors_stored() const override { return 0; }
  std::string describe() const override {
    return fmt::format("radices {}, then {}, {} within the line", first_.describe(),
                       second_.describe(), kernels_.name);
  }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const override {
    for (std::int64_t line = 0; line < lines; ++line) {
      const Rows source(in[line], columns_ * value);
      const Rows sink(out[line], rows_ * value);
      const Rows middle = in[line] == out[line]
                              ? Rows(work.space + work.workers * own_bytes(), skewed(sink.stride))
                              : sink;
      share_out(work.workers, tiles_in(columns_), [&](int worker, Span tiles) {
        for (std::int64_t tile = tiles.first; tile < tiles.end; ++tile) {
          count_work(tile_ * rows_);
          run_first(tile, tile + 1 < tiles.end, source, middle, work.space + worker * own_bytes());
        }
      });
      share_out(work.workers, tiles_in(rows_), [&](int worker, Span tiles) {
        for (std::int64_t tile = tiles.first; tile < tiles.end; ++tile) {
          count_work(tile_ * columns_);
          run_second(tile, tile + 1 < tiles.end, middle, sink, work.space + worker * own_bytes());
        }
      });
    }
  }

 private:
  static constexpr std::ptrdiff_t value = value_bytes<Real>;

  std::ptrdiff_t own_bytes() const { return std::max(first_.work_bytes(), second_.work_bytes()); }
  /// The last also takes what is left after the whole vectors.
  std::int64_t tiles_in(std::int64_t count) const {
    return (count / kernels_.width * kernels_.width + tile_ - 1) / tile_;
  }
  Lookahead::Region tile_of(Rows matrix, std::int64_t rows, std::int64_t tile) const {
    return Lookahead::region(matrix.first + tile * tile_ * value, tile_ * value, matrix.stride,
                             rows);
  }

  void run_first(std::int64_t tile, bool has_next, Rows source, Rows middle, char* own) const {
    const std::int64_t column = tile * tile_;
    const std::int64_t count =
        std::min(tile_, (columns_ - column) / kernels_.width * kernels_.width);
    const bool stays = stays_cached(rows_, tile_ * value, source.stride);
    Lookahead ahead(Lookahead::region(middle[column], count * middle.stride, 0, 1),
                    has_next && stays ? tile_of(source, rows_, tile + 1) : Lookahead::Region{},
                    first_.stages() * rows_ * count / kernels_.width);
    const auto run = [&](std::int64_t from, std::int64_t columns, std::int64_t factors) {
      first_.transform_here({source.from(0, from * value)}, columns, {own, 1, &ahead},
                            [&](Rows results, std::int64_t row, std::int64_t rows) {
                              kernels_.transpose_twiddled(
                                  results, middle.from(from, row * value), {rows, columns},
                                  twiddles_.from(row * results.stride / value),
                                  factors_.from(factors * rows_ + row));
                            });
    };
    run(column, count, tile);
    if (tile + 1 == tiles_in(columns_) && column + count < columns_)
      run(columns_ - kernels_.width, kernels_.width, tile + 1);
  }

  void run_second(std::int64_t tile, bool has_next, Rows middle, Rows sink, char* own) const {
    const std::int64_t column = tile * tile_;
    const std::int64_t count = tile + 1 == tiles_in(rows_) ? rows_ - column : tile_;
    const bool reads_ahead = stays_cached(columns_, tile_ * value, middle.stride);
    const bool writes_ahead = stays_cached(columns_, tile_ * value, sink.stride);
    Lookahead ahead(
        middle.first != sink.first && writes_ahead ? tile_of(sink, columns_, tile)
                                                   : Lookahead::Region{},
        has_next && reads_ahead ? tile_of(middle, columns_, tile + 1) : Lookahead::Region{},
        second_.stages() * columns_ * kernels_.vectors_in(count));
    second_.transform({middle.from(0, column * value)}, {sink.from(0, column * value)}, count,
                      {own, 1, &ahead});
  }

  const Kernels<Real>& kernels_;
  std::int64_t rows_;
  std::int64_t columns_;
  /// The columns that move together.
  std::int64_t tile_;
  ColumnFft<Real> first_;
  ColumnFft<Real> second_;
  /// A twiddle is one of those of the first tile, times a factor for its tile and row.
  Table<Real> twiddles_;
  Table<Real> factors_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineFft<Real>> make_four_step_fft(const LineJob<Real>& job,
                                                  const Kernels<Real>& kernels, std::int64_t rows) {
  return std::make_unique<FourStepFft<Real>>(job, kernels, rows);
}

template std::unique_ptr<LineFft<float>> make_four_step_fft(const LineJob<float>&,
                                                            const Kernels<float>&, std::int64_t);
template std::unique_ptr<LineFft<double>> make_four_step_fft(const LineJob<double>&,
                                                             const Kernels<double>&, std::int64_t);

}  // namespace tilefft::cpu_backend
