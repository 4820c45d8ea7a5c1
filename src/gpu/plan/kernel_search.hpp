// What the searches for a pass's kernel share.
#pragma once

#include <algorithm>
#include <list>
#include <set>
#include <vector>

#include "gpu/plan/kernel_cost.hpp"

namespace tilefft {

inline long_index divided_up(long_index count, long_index size) {
  return (count + size - 1) / size;
}

/// A kernel whose layouts in shared memory are still to be chosen.
struct Candidate {
  /// For one item.
  double cost;
  PassKernel kernel;
  /// Of one block. With no gaps in its layouts, it would need `shared_bytes`.
  Work work;
  int shared_bytes;
};

/// The cheapest kernels seen so far.
class Ranking {
 public:
  explicit Ranking(std::size_t count) : count_(count) {}

  void offer(double cost, const PassKernel& kernel, const Work& work, int shared_bytes) {
    if (best_.size() == count_ && cost >= best_.back().cost) return;
    if (best_.size() == count_) best_.pop_back();
    best_.insert(std::upper_bound(best_.begin(), best_.end(), cost,
                                  [](double a, const Candidate& b) { return a < b.cost; }),
                 {cost, kernel, work, shared_bytes});
  }

  const std::list<Candidate>& best() const { return best_; }

 private:
  std::size_t count_;
  std::list<Candidate> best_;
};

/// Ways to transform one line, with its threads in the order that suits each side.
std::vector<tile::fft_shape> line_shapes(int length, tile::thread_order first,
                                         tile::thread_order last);

/// The largest prime of `length`, if that is above 13 and Rader's method can take it. Otherwise 0.
int rader_prime(long_index length);

/// The same for a core, if the rest of the line's work can be done as it moves between global and
/// shared memory.
int rader_prime(const LineForm& form);

/// The ways to take what that prime leaves.
std::vector<Cofactor> cofactors_of(const LineForm& form);

/// Of the inner FFT of Bluestein's method.
long_index least_padded_length(const LineForm& form);

/// The lines per block that are worth trying.
std::set<int> line_counts(const LegPattern& pattern);

/// The shared memory that a group of lines needs if its layouts have no gaps, in complex values.
int least_shared_values(const LineKernel& line);

Ranking search(const Pass& pass, const Hardware& hardware, std::size_t count);

/// Spends the shared memory that the resident blocks leave over on avoiding bank conflicts, and
/// places the tables.
void lay_out(PassKernel& kernel, const Hardware& hardware);

/// For a pass of one axis.
void search_lines(const Pass& pass, const Hardware& hardware, Ranking& ranking);

/// For a pass that sums.
void search_sums(const Pass& pass, const Hardware& hardware, Ranking& ranking);

/// For a pass of several.
void search_bricks(const Pass& pass, const Hardware& hardware, Ranking& ranking);

}  // namespace tilefft
