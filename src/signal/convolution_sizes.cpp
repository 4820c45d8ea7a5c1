#include "signal/convolution_sizes.hpp"

#include <bit>
#include <cmath>

#include "line/tables/factorize.hpp"
#include "problem/axes.hpp"
#include "problem/layout.hpp"

namespace tilefft {
namespace {

/// The tail of the full convolution may wrap round, as long as it stops short of the kept part.
std::int64_t transform_length(std::int64_t n, std::int64_t m, Crop kept, bool halved) {
  const std::int64_t least = std::max({n, m, kept.stop, n + m - 1 - kept.start});
  const std::int64_t smooth = halved ? 2 * next_smooth((least + 1) / 2, 7) : next_smooth(least, 7);
  // Only the arithmetic grows with the length, and powers of two do theirs best.
  const std::int64_t power = std::max<std::int64_t>(next_smooth(least, 2), halved ? 2 : 1);
  return power <= smooth + smooth / 8 ? power : smooth;
}

double product_of(const Dims& lengths) {
  double product = 1;
  for (const std::int64_t length : lengths) product *= static_cast<double>(length);
  return product;
}

class SizeSearch {
 public:
  SizeSearch(const View& signal, const Dims& kernel_shape, const Options& job)
      : job_(job),
        is_on_gpu_(signal.device != cpu()),
        point_bytes_(bytes_of(scalar_of(working_type(signal.dtype))) *
                     (job.kind == Kind::r2c ? 1 : 2)) {
    for (const std::int64_t axis : job.axes) {
      samples_.push_back(signal.shape[axis]);
      taps_.push_back(kernel_shape[axis]);
    }
    for (int axis = 0; axis < signal.shape.size(); ++axis) {
      if (is_listed(job.axes, axis)) continue;
      items_ *= static_cast<double>(std::max(signal.shape[axis], kernel_shape[axis]));
      kernels_ *= static_cast<double>(kernel_shape[axis]);
    }
  }

  /// Whether the job should keep to kernels that other lengths share.
  bool shares_kernels() const {
    return is_on_gpu_ && job_.effort == Effort::shared &&
           items_ * product_of(samples_) <= most_shared_points;
  }
  const Dims& samples() const { return samples_; }

  Dims whole_size() const {
    Dims size;
    for (int i = 0; i < taps_.size(); ++i) {
      size.push_back(transform_length(samples_[i], taps_[i], job_.crop[i],
                                      job_.kind == Kind::r2c && i + 1 == taps_.size()));
    }
    return size;
  }

  /// The best for an endless signal, so that every length of signal gets the same.
  Dims block_size() const {
    std::pair<double, Dims> best{HUGE_VAL, {}};
    extend({}, best);
    return best.second;
  }

  /// It is even, so that reals move in pairs.
  std::int64_t overlap(int i, std::int64_t length) const {
    const std::int64_t least = taps_[i] - 1;
    const std::int64_t unit = taps_.size() == 1 ? 32 : 2;
    if (!shares_kernels()) return (least + unit - 1) / unit * unit;
    for (const int sixteenths : {1, 2, 4, 6}) {
      if (length * sixteenths / 16 >= std::max<std::int64_t>(least, 2))
        return length * sixteenths / 16;
    }
    return length / 2;
  }

  double cost_of(const Dims& size, bool in_blocks) const {
    double blocks = 1;
    for (int i = 0; i < size.size() && in_blocks; ++i) {
      blocks *= std::ceil(static_cast<double>(job_.crop[i].stop - job_.crop[i].start) /
                          static_cast<double>(size[i] - overlap(i, size[i])));
    }
    return (items_ * blocks + kernels_ / 2) * product_of(size) * weight_of(size);
  }

 private:
  void extend(const Dims& chosen, std::pair<double, Dims>& best) const {
    const int i = chosen.size();
    if (i == taps_.size()) {
      double cost = weight_of(chosen);
      for (int axis = 0; axis < i; ++axis) {
        cost *= static_cast<double>(chosen[axis]) /
                static_cast<double>(chosen[axis] - overlap(axis, chosen[axis]));
      }
      if (cost < best.first) best = {cost, chosen};
      return;
    }
    const std::uint64_t shortest = taps_.size() == 1 ? 512 : (i + 1 == taps_.size() ? 64 : 16);
    const auto first = static_cast<std::int64_t>(
        std::max(std::bit_ceil(static_cast<std::uint64_t>(2 * (taps_[i] - 1))), shortest));
    for (std::int64_t length = first; length <= (taps_.size() == 1 ? 16 : 4) * first; length *= 2) {
      Dims longer = chosen;
      longer.push_back(length);
      extend(longer, best);
    }
  }

  /// The time for each point of a convolution of that size, as measured on an H100 and a Xeon.
  double weight_of(const Dims& size) const {
    const double points = product_of(size);
    const double kib = points * point_bytes_ / 1024;
    if (!is_on_gpu_)
      return std::log2(points) + 4.0 * size.size() + (kib > 16 ? 2 : 0) + (kib > 256 ? 8 : 0);
    if (size.size() > 2) return kib <= 128 ? 4.5 : 6.5;
    if (size.size() == 2) return kib <= 64 ? 1.3 + std::log2(kib) / 9 : (kib <= 128 ? 2.6 : 4.5);
    if (kib <= 128) return kib <= 8 ? 1 : 1 + (kib - 8) / 150;
    return kib <= 1 << 16 ? 3.5 : 5;
  }

  const Options& job_;
  bool is_on_gpu_;
  int point_bytes_;
  /// Along the convolved axes.
  Dims samples_;
  Dims taps_;
  double items_ = 1;
  double kernels_ = 1;
};

}  // namespace

void choose_sizes(const View& signal, const Dims& kernel_shape, Options& job) {
  const SizeSearch search(signal, kernel_shape, job);
  job.size = search.whole_size();
  // One transform's size may be round, but data of changing lengths would try every such size.
  const bool is_quick = search.shares_kernels() && !are_round(search.samples());
  const bool can_cut =
      can_take_blocks(job, signal.shape.size()) && std::ranges::max(kernel_shape) <= 1 << 24;
  const Dims block = can_cut ? search.block_size() : Dims{};
  // Kernels for any length take about twice as long.
  if (!can_cut ||
      search.cost_of(block, true) > (is_quick ? 2 : 0.85) * search.cost_of(job.size, false)) {
    if (is_quick) job.effort = Effort::quick;
    return;
  }
  job.size = block;
  for (int i = 0; i < block.size(); ++i) job.taps.push_back(search.overlap(i, block[i]) + 1);
}

}  // namespace tilefft
