// Takes elements of some lines from one place to another, through a chain of steps. It is the one
// way in which the CPU loads, stores, filters and adds up.
//
// It works on a piece at a time that stays in the nearest cache, and each step is one loop of
// vectors over that piece. The first loop reads the memory and the last writes it, where they can.
#pragma once

#include <vector>

#include "cpu/run/lines.hpp"
#include "cpu/run/storage.hpp"

namespace tilefft::cpu_backend {

/// Of the values that a chain without `add_to_output` makes from values of that many `parts`.
int parts_after(const Chain& chain, int parts);

/// A load ends in working space, and the others start there. A term is added to where it ends,
/// which may be one place for all the lines.
enum class Role { load, store, term };

template <class Real>
class Transfer {
 public:
  Transfer(Role role, Format from, const Chain& chain, Format to);

  /// Whether the elements arrive as they left.
  bool is_copy() const { return loops_.empty() && !from_.is_narrow() && !to_.is_narrow(); }

  /// Of `count` elements of each line, which the steps see as those from `position` on. The grids
  /// have a row for each line, and may be the same if their formats are.
  void run(const Lines& lines, const Grid& from, const Grid& to, long_index position,
           long_index count, int workers) const;

 private:
  using Map = typename ElementKernels<Real>::Map;

  /// What a loop takes beside the values.
  enum class Other { none, factor, array, destination, callback };

  struct Loop {
    /// Of the values that it makes.
    int parts;
    /// It counts `unit` columns to a value.
    Map kernel = nullptr;
    int unit = 1;
    Other other = Other::none;
    /// Of the array or the index, or which factor it is.
    int operand = 0;
    int other_parts = 0;
    /// For one factor to a row. It counts columns in reals.
    Map by_row = nullptr;
  };

  /// Elements that lie at two strides, and one piece of them.
  struct Call;
  class Piece;

  void run(const Call& call, Extent all, int workers) const;

  int parts() const { return loops_.empty() ? from_.parts : loops_.back().parts; }
  void add(const ElementStep& step);
  void add_product(const ElementStep& step);
  void make_parts(int wanted);

  const ElementKernels<Real>* kernels_ = &element_kernels<Real>();
  Role role_;
  Format from_;
  Format to_;
  bool reads_;
  bool writes_;
  std::vector<Loop> loops_;
  long_index piece_values_;
};

extern template class Transfer<float>;
extern template class Transfer<double>;

}  // namespace tilefft::cpu_backend
