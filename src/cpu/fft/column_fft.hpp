// The FFT of a smooth length on a few neighbouring columns, one in each lane, by decimation in
// time. The first stage reads in digit-reversed order, the middle ones work in place and the last
// writes in order, so the data needs no pass of its own to get in or out. Each part is finished
// before the next begins, while it is in cache.
#pragma once

#include <string>

#include "cpu/fft/work.hpp"

namespace tilefft::cpu_backend {

/// The source or the sink of some columns.
struct Side {
  Rows rows;
  /// Only if the transform `can_clip` that side.
  const Clip* clip = nullptr;
};

template <class Real>
class ColumnFft {
 public:
  /// For up to `columns` at a time. `sign` is -1 for the inverse, and `weights` multiply the input.
  ColumnFft(const Kernels<Real>& kernels, const std::vector<int>& radices, std::int64_t columns,
            Real sign = 1, Weights<Real> weights = {});

  std::int64_t length() const { return length_; }
  int stages() const { return static_cast<int>(levels_.size()); }
  std::string describe() const;
  bool can_clip_source() const { return levels_.front().clipped != nullptr; }
  bool can_clip_sink() const { return levels_.back().clipped != nullptr; }

  std::ptrdiff_t work_bytes() const { return aligned(levels_.back().bytes); }
  /// Of a row in the working space.
  std::ptrdiff_t row_bytes() const { return row_bytes_; }

  /// Of at least a vector of columns. `from` and `to` may be the same.
  void transform(const Side& from, const Side& to, std::int64_t columns, const Work& work) const {
    run(&from, &to, columns, work);
  }

  /// Where in the working space each row of the input may be put, as whole vectors.
  std::vector<std::int32_t> places() const;
  void transform_placed(const Side& to, std::int64_t columns, const Work& work) const {
    run(nullptr, &to, columns, work);
  }

  /// Of whole vectors, and leaves the results in the working space. Calls `use(rows, first, count)`
  /// for each block of them, which has all the rows or at least as many as a vector has lanes.
  template <class Use>
  void transform_here(const Side& from, std::int64_t columns, const Work& work,
                      const Use& use) const {
    const Level& top = levels_.back();
    run(&from, nullptr, columns, work);
    const int blocks = top.steps < std::max(kernels_.width, 2) ? 1 : top.radix;
    for (int b = 0; b < blocks; ++b)
      use(Rows(work.space + b * top.pitch, row_bytes_), b * (length_ / blocks), length_ / blocks);
  }

 private:
  /// A stage, which joins `radix` transforms of `steps` points that lie `pitch` apart.
  struct Level {
    int radix;
    typename Kernels<Real>::Run kernel;
    typename Kernels<Real>::Run clipped;
    std::int64_t steps;
    std::ptrdiff_t pitch;
    std::ptrdiff_t bytes;
    std::int64_t twiddles_at;
    /// Of a prime with no butterfly.
    Table<Real> roots;
  };
  /// What the stages of one call share.
  struct Call;

  /// A null side is the working space.
  void run(const Side* from, const Side* to, std::int64_t columns, const Work& work) const;
  /// Makes the transforms that level `index` joins.
  void make_parts(Call& call, int index, Rows from, char* block) const;
  void call_kernel(Call& call, const Level& level, const char* in, char* out) const;
  void join(Call& call, int index, std::int64_t groups, char* block) const;

  const Kernels<Real>& kernels_;
  std::int64_t length_ = 1;
  std::ptrdiff_t row_bytes_;
  /// What each call starts from. A copy takes less time than filling one with zeros.
  Stage<Real> blank_;
  std::vector<Level> levels_;
  Table<Real> twiddles_;
};

extern template class ColumnFft<float>;
extern template class ColumnFft<double>;

}  // namespace tilefft::cpu_backend
