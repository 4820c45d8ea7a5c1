// Any transform of a few neighbouring columns, one in each lane. It is a complex FFT, the core,
// and what a real line needs around it. The first and the last of those parts work on the caller's
// rows, and the others on a tile.
#pragma once

#include <optional>

#include "cpu/fft/chirp_fft.hpp"
#include "cpu/fft/row_pairs.hpp"
#include "cpu/fft/trig_matrix.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class ColumnTransform {
 public:
  /// The complex rows that its tile must have.
  static long_index tile_rows(const LineTask& task);

  /// For up to `columns` at a time, and for rows that are these bytes apart, or 0 in the tile.
  ColumnTransform(const LineTask& task, const Kernels<Real>& kernels, long_index columns,
                  std::ptrdiff_t in_stride, std::ptrdiff_t out_stride);

  std::ptrdiff_t work_bytes() const { return matrix_ ? 0 : core().work_bytes(); }
  std::int64_t vectors_stored() const;
  std::string describe() const;
  const TrigMatrix<Real>* matrix() const { return matrix_ ? &*matrix_ : nullptr; }

  /// Whether a side can be in memory that has only the task's arc. A complex one then takes a clip.
  bool can_read() const;
  bool can_write() const;
  /// Whether it takes real rows outside the arc for 0 without reading them.
  bool skips_padding() const { return !joined_.empty(); }

  /// Of at least a vector of columns. A complex side may be the tile, and a real one may not.
  void transform(const Side& from, const Side& to, Rows tile, long_index columns,
                 const Work& work) const;

 private:
  const ColumnFft<Real>& core() const { return smooth_ ? *smooth_ : chirp_->smooth(); }
  bool halves() const { return core_length_ < fft_.length; }

  /// Makes half spectra into the core's input, and its results into the spectra of real lines.
  void unfold(Rows bins, Rows tile, long_index columns) const;
  void fold(Rows tile, Rows bins, long_index columns) const;

  const Kernels<Real>& kernels_;
  const ElementKernels<Real>& elements_ = element_kernels<Real>();
  LineTask task_;
  LineTask fft_;
  long_index core_length_;
  std::optional<TrigMatrix<Real>> matrix_;
  std::optional<ColumnFft<Real>> smooth_;
  std::optional<ChirpColumns<Real>> chirp_;
  Table<Real> fold_roots_;
  std::vector<RowPair<Real>> joined_;
  std::vector<RowPair<Real>> parted_;
};

extern template class ColumnTransform<float>;
extern template class ColumnTransform<double>;

}  // namespace tilefft::cpu_backend
