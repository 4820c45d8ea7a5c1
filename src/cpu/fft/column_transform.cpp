#include "cpu/fft/column_transform.hpp"

#include <cstring>

#include <fmt/format.h>

#include "cpu/fft/real_fft.hpp"
#include "cpu/fft/wrapping_fft.hpp"
#include "cpu/plan/radices.hpp"
#include "runtime/arguments.hpp"

namespace tilefft::cpu_backend {
namespace {

/// It has the factors that no fold or table of rows applies.
template <class Real>
LineJob<Real> core_job(const LineTask& fft) {
  const PassFactors<Real> factors = narrowed<Real>(fft.factors);
  if (fft.length % 2 == 0 && fft.from == Domain::real)
    return {fft.length / 2, {}, 1, (fft.inputs() + 1) / 2};
  if (fft.length % 2 == 0 && fft.to == Domain::real)
    return {fft.length / 2, {}, 1, fft.length / 2, (fft.results() + 1) / 2};
  return {fft.length, fft.to == Domain::real ? PassFactors<Real>{factors.read_imaginary} : factors,
          1, fft.inputs(), fft.results()};
}

bool is_one_run(const Arc& arc) { return arc.wrapped.count == 0 && arc.head.count > 0; }

}  // namespace

template <class Real>
long_index ColumnTransform<Real>::tile_rows(const LineTask& task) {
  if (TrigMatrix<Real>::suits(task)) return 1;
  const LineTask fft = fft_behind(task);
  return std::max<long_index>(chirp_for(core_job<Real>(fft)).padded + 1,
                              fft.to == Domain::complex ? fft.length : 0);
}

template <class Real>
ColumnTransform<Real>::ColumnTransform(const LineTask& task, const Kernels<Real>& kernels,
                                       long_index columns, std::ptrdiff_t in_stride,
                                       std::ptrdiff_t out_stride)
    : kernels_(kernels),
      task_(task),
      fft_(fft_behind(task)),
      core_length_(core_job<Real>(fft_).length) {
  if (TrigMatrix<Real>::suits(task)) {
    matrix_.emplace(task);
    return;
  }
  const LineJob<Real> job = core_job<Real>(fft_);
  if (has_stages(job.length)) {
    const bool is_bare = task.from == Domain::complex && task.to == Domain::complex;
    smooth_.emplace(kernels,
                    RadixChooser(kernels, job.length)
                        .radices_of(job.length, is_bare ? in_stride : 0, is_bare ? out_stride : 0),
                    columns, sign_of(job.factors), weights_of(job.factors));
  } else {
    chirp_.emplace(job, chirp_for(job), kernels, columns);
  }
  if (halves()) fold_roots_ = fold_roots<Real>(fft_.length);
  joined_ = rows_to_join<Real>(task);
  parted_ = rows_to_part<Real>(task);
}

template <class Real>
std::int64_t ColumnTransform<Real>::vectors_stored() const {
  return matrix_ ? 0 : kernels_.vectors_in((chirp_ ? 2 : 1) * core().stages() * core().length());
}

template <class Real>
std::string ColumnTransform<Real>::describe() const {
  if (matrix_) return "a matrix";
  return fmt::format("{}radices {}",
                     chirp_ ? fmt::format("Bluestein at {}, ", core().length()) : "",
                     core().describe());
}

template <class Real>
bool ColumnTransform<Real>::can_read() const {
  if (matrix_ || task_.from == Domain::half) return task_.reads_all() && (matrix_ || halves());
  return is_one_run(task_.input) &&
         (!joined_.empty() || (smooth_ && (task_.reads_all() || smooth_->can_clip_source())));
}

template <class Real>
bool ColumnTransform<Real>::can_write() const {
  if (matrix_) return task_.writes_all();
  if (!parted_.empty()) return is_one_run(task_.output);
  if (task_.from == Domain::real) return halves() && task_.writes_all();
  return is_one_run(task_.output) && smooth_ && (task_.writes_all() || smooth_->can_clip_sink());
}

template <class Real>
void ColumnTransform<Real>::unfold(Rows bins, Rows tile, long_index columns) const {
  const auto reals = [](char* row) { return reinterpret_cast<Real*>(row); };
  Real* const first = reals(tile[0]);
  if (!halves()) {
    // A bin and its mirror add up to twice the real part of the first alone.
    const long_index count = fft_.count(Domain::half);
    if (smooth_) std::memset(tile[count], 0, (fft_.length - count) * tile.stride);
    for (long_index i = 0; i < 2 * columns; i += 2)
      std::tie(first[i], first[i + 1]) = std::pair{first[i] / 2, 0};
    return;
  }
  // The imaginary parts of the first and the last bin are ignored.
  const Real* const level = reals(bins[0]);
  const Real* const last = reals(bins[core_length_]);
  const bool in_tile = bins.first == tile.first;
  if (in_tile) {
    for (long_index i = 1; i < 2 * columns; i += 2) first[i] = reals(tile[core_length_])[i] = 0;
  }
  kernels_.fold_rows(bins, tile, core_length_,
                     in_tile ? kernels_.vectors_in(columns) * kernels_.width : columns,
                     fold_roots_.from(0), static_cast<Real>(fft_.factors.read_imaginary), {});
  for (long_index i = 0; !in_tile && i < 2 * columns; i += 2) {
    first[i] = level[i] + last[i];
    first[i + 1] = last[i] - level[i];
  }
}

template <class Real>
void ColumnTransform<Real>::fold(Rows tile, Rows bins, long_index columns) const {
  if (!halves()) {
    // A chirp leaves the sum of the reals a trace of an imaginary part.
    for (long_index i = 1; i < 2 * columns; i += 2) reinterpret_cast<Real*>(tile[0])[i] = 0;
    return;
  }
  std::memcpy(tile[core_length_], tile[0], tile.stride);
  const PassFactors<Real> factors = narrowed<Real>(fft_.factors);
  kernels_.fold_rows(
      tile, bins, core_length_,
      bins.first == tile.first ? kernels_.vectors_in(columns) * kernels_.width : columns,
      fold_roots_.from(0), 1, {factors.write_real / 2, factors.write_imaginary / 2});
  if (fft_.to != Domain::complex) return;
  elements_.conjugate(bins.from(1), {bins[fft_.length - 1], -bins.stride},
                      {core_length_ - 1, 2 * columns}, no_rows());
}

template <class Real>
void ColumnTransform<Real>::transform(const Side& from, const Side& to, Rows tile,
                                      long_index columns, const Work& work) const {
  if (matrix_) return matrix_->multiply_columns(from.rows, to.rows, columns);
  const Side own{tile};
  if (!joined_.empty())
    elements_.join_rows(from.rows, tile, {std::ssize(joined_), columns}, joined_.data());
  if (fft_.from == Domain::half) unfold(joined_.empty() ? from.rows : tile, tile, columns);
  if (smooth_) {
    const bool is_bare = task_.from == Domain::complex;
    smooth_->transform(is_bare ? from : own, is_bare ? to : own, columns, work);
  } else {
    chirp_->transform(tile, columns, work);
  }
  if (fft_.from == Domain::real) fold(tile, parted_.empty() ? to.rows : tile, columns);
  if (!parted_.empty())
    elements_.part_rows(tile, to.rows, {std::ssize(parted_), columns}, parted_.data());
}

template class ColumnTransform<float>;
template class ColumnTransform<double>;

}  // namespace tilefft::cpu_backend
