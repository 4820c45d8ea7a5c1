// Between the two sides of some lines in memory, and working space that has their elements in the
// order of their indices, as a `LineTask` takes them. A grid there has a row for each line.
#pragma once

#include <optional>

#include "cpu/fft/work.hpp"
#include "cpu/plan/line_task.hpp"
#include "cpu/run/detrend.hpp"
#include "cpu/run/transfer.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class SourceReader {
 public:
  /// For working space that has the lines side by side if it is `across`.
  SourceReader(const Pass& pass, const LineTask& task, bool across);

  /// Whether the memory's elements are the task's.
  bool is_plain() const { return !detrender_ && steps_.is_copy(); }
  std::ptrdiff_t work_bytes(long_index lines) const { return lines * staged_bytes_; }

  /// From the source or the second input. It gives 0 for the elements before `end` that are not
  /// stored.
  void read(const Lines& lines, int operand, const Grid& to, long_index end,
            const Work& work) const;

 private:
  void read_detrended(const Lines& lines, const Grid& from, const Grid& to, const Work& work) const;

  Arc arc_;
  bool is_across_;
  Format stored_;
  /// The operand of a first step that detrending takes along, or 0.
  int taper_;
  Transfer<Real> steps_;
  /// A trend is fitted after a conversion, and before the steps.
  std::optional<Detrender<Real>> detrender_;
  std::optional<Transfer<Real>> conversion_;
  /// For each line, if steps change the size of detrended values.
  std::ptrdiff_t staged_bytes_ = 0;
};

template <class Real>
class SinkWriter {
 public:
  /// Of values with that many `parts`.
  SinkWriter(const LineForm& form, int parts);

  bool is_plain() const { return steps_.is_copy(); }
  void write(const Lines& lines, const Grid& from, int workers) const;

 private:
  Arc arc_;
  Transfer<Real> steps_;
};

/// Multiplies spectra by the job's filter, where they lie.
template <class Real>
class FilterProduct {
 public:
  FilterProduct(const LineTask& forward, bool is_real);

  void run(const Lines& lines, const Grid& spectra, int workers) const {
    product_.run(lines, lines.in_planes(spectra), lines.in_planes(spectra), 0, bins_, workers);
  }

 private:
  long_index bins_;
  Transfer<Real> product_;
};

extern template class SourceReader<float>;
extern template class SourceReader<double>;
extern template class SinkWriter<float>;
extern template class SinkWriter<double>;
extern template class FilterProduct<float>;
extern template class FilterProduct<double>;

}  // namespace tilefft::cpu_backend
