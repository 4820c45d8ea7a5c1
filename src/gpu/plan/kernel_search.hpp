// What the searches for a pass's kernel share.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "gpu/plan/kernel_cost.hpp"

namespace tilefft {

/// The cheapest kernels seen so far. Their layouts in shared memory are still to be chosen.
class Ranking {
 public:
  explicit Ranking(std::size_t count) : count_(count) {}

  bool accepts(double cost) const { return best_.size() < count_ || cost < best_.back().first; }

  void add(double cost, const PassKernel& kernel) {
    const auto place = std::upper_bound(best_.begin(), best_.end(), cost,
                                        [](double a, const auto& b) { return a < b.first; });
    best_.insert(place, {cost, kernel});
    if (best_.size() > count_) best_.pop_back();
  }

  const std::vector<std::pair<double, PassKernel>>& best() const { return best_; }

 private:
  std::size_t count_;
  std::vector<std::pair<double, PassKernel>> best_;
};

/// Ways to transform one line, with its threads in the order that suits each side.
std::vector<tile::fft_shape> line_shapes(int length, tile::thread_order first,
                                         tile::thread_order last);

/// Whether the core is a prime with no butterfly, one above a length that has them, and the rest of
/// the line's work can be done as it moves between global and shared memory.
bool suits_rader(const LineForm& form);

/// Of the inner FFT of Bluestein's method.
long_index least_padded_length(const LineForm& form);

/// The lines per block that are worth trying.
std::set<int> line_counts(const LegPattern& pattern);

/// The shared memory that a group of lines needs if its layouts have no gaps, in complex values.
int least_shared_values(const LineKernel& line);

/// For a pass of one axis.
void search_lines(const Pass& pass, const Hardware& hardware, Ranking& ranking);

/// For a pass that sums.
void search_sums(const Pass& pass, const Hardware& hardware, Ranking& ranking);

/// For a pass of several.
void search_bricks(const Pass& pass, const Hardware& hardware, Ranking& ranking);

}  // namespace tilefft
