// The FFT of a length with a large prime factor, as a convolution with a chirp (see
// line/tables/chirp.hpp): of lines, and of a few columns.
#pragma once

#include "cpu/fft/column_fft.hpp"
#include "cpu/fft/line_fft.hpp"
#include "line/tables/chirp.hpp"

namespace tilefft::cpu_backend {

/// `padded` is the job's own length if that has butterflies.
template <class Real>
Chirp chirp_for(const LineJob<Real>& job);

template <class Real>
std::unique_ptr<LineFft<Real>> make_chirp_fft(const LineJob<Real>& job, const Chirp& chirp);

template <class Real>
class ChirpTables {
 public:
  explicit ChirpTables(const Chirp& chirp);

  const Real* spectrum() const { return table_.from(0); }
  const Real* chirp() const { return table_.from(padded_); }

 private:
  std::int64_t padded_;
  Table<Real> table_;
};

template <class Real>
class ChirpColumns {
 public:
  ChirpColumns(const LineJob<Real>& job, const Chirp& chirp, const Kernels<Real>& kernels,
               std::int64_t columns);

  const ColumnFft<Real>& smooth() const { return smooth_; }

  /// In place, on whole vectors. There must be room for the padded rows.
  void transform(Rows rows, std::int64_t columns, const Work& work) const;

 private:
  const Kernels<Real>& kernels_;
  PassFactors<Real> factors_;
  Chirp chirp_;
  ColumnFft<Real> smooth_;
  ChirpTables<Real> tables_;
};

extern template class ChirpColumns<float>;
extern template class ChirpColumns<double>;

}  // namespace tilefft::cpu_backend
