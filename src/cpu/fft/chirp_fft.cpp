#include "cpu/fft/chirp_fft.hpp"

#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "cpu/plan/radices.hpp"
#include "line/tables/factorize.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {
namespace {

/// The product with the spectrum is conjugated, so that the same transform inverts it.
template <class Real>
class ChirpFft final : public LineFft<Real> {
 public:
  ChirpFft(const LineJob<Real>& job, const Chirp& chirp)
      : kernels_(*available_kernels<Real>()[0]),
        factors_(job.factors),
        chirp_(chirp),
        line_bytes_(aligned(chirp.padded * value_bytes<Real>)),
        together_(std::clamp<std::int64_t>(near_bytes / 8 / line_bytes_, 1, job.lines)),
        smooth_(make_line_fft<Real>({chirp.padded, {}, together_})),
        tables_(chirp) {}

  std::ptrdiff_t work_bytes(int workers) const override {
    return together_ * line_bytes_ + smooth_->work_bytes(workers);
  }
  bool clips_source() const override { return true; }
  bool clips_sink() const override { return true; }
  std::int64_t vectors_stored() const override { return 2 * smooth_->vectors_stored(); }
  std::string describe() const override {
    return fmt::format("Bluestein at {}, {}", chirp_.padded, smooth_->describe());
  }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const override {
    const Rows padded(work.space, line_bytes_);
    const Work rest = work.after(together_ * line_bytes_);
    const std::ptrdiff_t filled = chirp_.inputs * value_bytes<Real>;
    for (std::int64_t line = 0; line < lines; line += together_) {
      const std::int64_t count = std::min(together_, lines - line);
      for (std::int64_t i = 0; i < count; ++i) {
        multiply(in[line + i], padded[i], chirp_.inputs, tables_.chirp(), factors_.read_imaginary,
                 {}, work.workers);
        std::memset(padded[i] + filled, 0, line_bytes_ - filled);
      }
      smooth_->transform(padded, padded, count, rest);
      for (std::int64_t i = 0; i < count; ++i)
        multiply(padded[i], padded[i], chirp_.padded, tables_.spectrum(), 1, {1, -1}, work.workers);
      smooth_->transform(padded, padded, count, rest);
      for (std::int64_t i = 0; i < count; ++i) {
        multiply(padded[i], out[line + i], chirp_.results, tables_.chirp(), -1,
                 {factors_.write_real, factors_.write_imaginary}, work.workers);
      }
    }
  }

 private:
  void multiply(const char* from, char* to, std::int64_t count, const Real* factors, Real sign,
                Weights<Real> after, int workers) const {
    // Whole runs, so that rounding does not depend on where threads' spans end.
    constexpr std::int64_t run = 4096;
    share_out(workers, (count + run - 1) / run, [&](int, Span span) {
      const std::int64_t at = 2 * run * span.first;
      kernels_.multiply_line(
          reinterpret_cast<const Real*>(from) + at, reinterpret_cast<Real*>(to) + at,
          std::min(run * span.end, count) - at / 2, factors + at, {1, sign}, after);
    });
  }

  const Kernels<Real>& kernels_;
  PassFactors<Real> factors_;
  Chirp chirp_;
  std::ptrdiff_t line_bytes_;
  std::int64_t together_;
  std::unique_ptr<LineFft<Real>> smooth_;
  ChirpTables<Real> tables_;
};

std::vector<tile::complex<double>> quick_spectrum_of(std::vector<tile::complex<double>> values) {
  const auto fft = make_line_fft<double>({std::ssize(values)});
  const std::unique_ptr<char[]> space(new char[fft->work_bytes(1)]);
  fft->transform({values.data(), 0}, {values.data(), 0}, 1, {space.get()});
  return values;
}

}  // namespace

template <class Real>
Chirp chirp_for(const LineJob<Real>& job) {
  Chirp chirp{job.length, job.inputs, job.results, job.length};
  if (has_stages(job.length)) return chirp;

  constexpr double products_cost = 4;
  double least = HUGE_VAL;
  for (const std::int64_t padded : padded_lengths(job.inputs + job.results - 1, 135)) {
    RadixChooser chooser(*available_kernels<Real>()[0], padded);
    const double cost = static_cast<double>(padded) * (products_cost + chooser.cost_of(padded)) *
                        (padded % 16 == 0 ? 1 : 1.3);
    if (cost < least) std::tie(least, chirp.padded) = std::pair{cost, padded};
  }
  return chirp;
}

template <class Real>
std::unique_ptr<LineFft<Real>> make_chirp_fft(const LineJob<Real>& job, const Chirp& chirp) {
  return std::make_unique<ChirpFft<Real>>(job, chirp);
}

template <class Real>
ChirpTables<Real>::ChirpTables(const Chirp& chirp) : padded_(chirp.padded) {
  std::vector<tile::complex<Real>> entries;
  append_chirp_tables(chirp, entries, quick_spectrum_of);
  table_ = Table<Real>(std::ssize(entries));
  for (std::int64_t i = 0; i < std::ssize(entries); ++i) table_.set(i, entries[i]);
}

template <class Real>
ChirpColumns<Real>::ChirpColumns(const LineJob<Real>& job, const Chirp& chirp,
                                 const Kernels<Real>& kernels, std::int64_t columns)
    : kernels_(kernels),
      factors_(job.factors),
      chirp_(chirp),
      smooth_(kernels, RadixChooser(kernels, chirp.padded).radices_of(chirp.padded, 0, 0), columns),
      tables_(chirp) {}

template <class Real>
void ChirpColumns<Real>::transform(Rows rows, std::int64_t columns, const Work& work) const {
  const Rows chirp(tables_.chirp(), value_bytes<Real>);
  kernels_.multiply_rows(rows, {chirp_.inputs, columns}, chirp, {1, factors_.read_imaginary}, {});
  std::memset(rows[chirp_.inputs], 0, (chirp_.padded - chirp_.inputs) * rows.stride);
  smooth_.transform({rows}, {rows}, columns, work);
  kernels_.multiply_rows(rows, {chirp_.padded, columns}, {tables_.spectrum(), value_bytes<Real>},
                         {}, {1, -1});
  smooth_.transform({rows}, {rows}, columns, work);
  kernels_.multiply_rows(rows, {chirp_.results, columns}, chirp, {1, -1},
                         {factors_.write_real, factors_.write_imaginary});
}

template Chirp chirp_for(const LineJob<float>&);
template Chirp chirp_for(const LineJob<double>&);
template std::unique_ptr<LineFft<float>> make_chirp_fft(const LineJob<float>&, const Chirp&);
template std::unique_ptr<LineFft<double>> make_chirp_fft(const LineJob<double>&, const Chirp&);
template class ChirpColumns<float>;
template class ChirpColumns<double>;

}  // namespace tilefft::cpu_backend
