// Runs a pass with SIMD across lines, one to a lane, a tile of neighbours at a time. That reads a
// strided axis in whole cache lines. It multiplies the working set, so long lines go another way.
#pragma once

#include <optional>

#include "cpu/fft/chirp_fft.hpp"
#include "cpu/run/pass_runner.hpp"

namespace tilefft::cpu_backend {

/// The instruction set to run the pass in this way, or null if `LineRunner` would be faster.
template <class Real>
const Kernels<Real>* kernels_for_groups(const Pass& pass);

template <class Real>
class GroupRunner final : public PassRunner {
 public:
  GroupRunner(const Pass& pass, const Kernels<Real>& kernels);

  std::ptrdiff_t work_bytes(int workers) const override { return workers * own_bytes_; }
  std::string describe() const override;
  std::int64_t vectors_stored() const override;
  void run(const Problem& problem, const Launch& launch, Span items,
           const Work& work) const override;

 private:
  /// One of the two.
  struct Core {
    std::optional<ColumnFft<Real>> smooth;
    std::optional<ChirpColumns<Real>> chirp;

    const ColumnFft<Real>& columns() const { return smooth ? *smooth : chirp->smooth(); }
    /// With a chirp, both are the tile.
    void transform(const Side& from, const Side& to, long_index count, const Work& work) const {
      smooth ? smooth->transform(from, to, count, work) : chirp->transform(to.rows, count, work);
    }
  };

  const LineForm& form() const { return sides_.form(); }
  Core make_core(const Pass& pass, bool second) const;
  Lookahead::Region region_of(const Lines<Real>& lines, int operand, long_index count) const;

  void run_tiles(const Lines<Real>& all, Span items, const Work& work) const;
  void run_lines(const Lines<Real>& lines, const Work& work) const;
  void gather(const Lines<Real>& lines, Rows tile, char* staging) const;
  /// Makes the bins of real lines into the core's input.
  void unpack(Rows tile, long_index columns) const;
  void filter(const Lines<Real>& lines, Rows tile, char* staging) const;
  void scatter(const Lines<Real>& lines, Rows tile, char* staging) const;

  LineSides<Real> sides_;
  const Kernels<Real>& kernels_;
  PassFactors<Real> factors_;
  bool is_cached_;
  /// The lines of a tile, and how many more the last of a row may take.
  long_index most_;
  long_index spare_;
  Core core_;
  Core second_core_;
  /// Whether the butterflies can take the place of a gather, and of a scatter, where lines are
  /// adjacent.
  bool reads_;
  bool writes_;
  std::ptrdiff_t row_bytes_;
  std::ptrdiff_t tile_bytes_;
  std::ptrdiff_t own_bytes_;
};

extern template class GroupRunner<float>;
extern template class GroupRunner<double>;

}  // namespace tilefft::cpu_backend
