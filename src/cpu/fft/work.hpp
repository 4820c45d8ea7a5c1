// How tables and working memory are sized and laid out.
#pragma once

#include <algorithm>
#include <new>
#include <vector>

#include "cpu/kernels/kernels.hpp"
#include "cpu/plan/caches.hpp"
#include "line/tables/roots.hpp"
#include "support/interrupt.hpp"

namespace tilefft::cpu_backend {

template <class Real>
inline constexpr std::ptrdiff_t value_bytes = 2 * sizeof(Real);

/// Rounded up so that what follows is aligned.
constexpr std::ptrdiff_t aligned(std::ptrdiff_t bytes) {
  return (bytes + cache_line - 1) / cache_line * cache_line;
}

/// An odd number of cache lines, which keeps rows that far apart out of each other's cache sets.
constexpr std::ptrdiff_t skewed(std::ptrdiff_t bytes) { return aligned(bytes) | cache_line; }

/// What one call of a transform may use.
struct Work {
  char* space;
  int workers = 1;
  Lookahead* ahead = nullptr;

  Work after(std::ptrdiff_t bytes) const { return {space + bytes, workers, ahead}; }
};

/// Grows by each table that this thread makes, so a plan can tell what it holds.
inline constinit thread_local std::size_t table_bytes_made = 0;

/// Complex factors, aligned, and with the one real more that a kernel may read.
template <class Real>
class Table {
 public:
  explicit Table(std::int64_t count = 0) : lines_(count * value_bytes<Real> / cache_line + 1) {
    table_bytes_made += lines_.size() * cache_line;
  }

  const Real* from(std::int64_t index) const {
    return reinterpret_cast<const Real*>(lines_.data()) + 2 * index;
  }
  Real* reals() { return reinterpret_cast<Real*>(lines_.data()); }
  /// Conjugated if `sign` is -1.
  void set(std::int64_t index, const tile::complex<Real>& factor, Real sign = 1) {
    reinterpret_cast<tile::complex<Real>*>(lines_.data())[index] = {factor.re, sign * factor.im};
  }

 private:
  struct alignas(cache_line) Line {
    Real reals[cache_line / sizeof(Real)];
  };
  std::vector<Line> lines_;
};

}  // namespace tilefft::cpu_backend
