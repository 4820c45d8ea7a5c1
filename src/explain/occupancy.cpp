#include "explain/occupancy.hpp"

#include <cstdlib>
#include <numeric>

namespace tilefft::explaining {
namespace {

/// The positions of an axis that the job uses, with the logical index of each.
std::vector<Run> used_runs(const Side& side, std::int64_t axis) {
  for (const TransformAxis& transformed : side.problem.axes) {
    if (transformed.axis == axis) {
      return {side.arc(transformed).head, side.arc(transformed).wrapped};
    }
  }
  return {{0, side.layout().shape[axis], 0}};
}

class Search {
 public:
  Search(const Side& side, bool used_only, std::size_t limit) : side_(side), limit_(limit) {
    const Layout& layout = side.layout();
    std::int64_t reach = 0;
    std::int64_t divisor = 0;
    for (const std::int64_t axis : fastest_first(layout)) {
      const std::int64_t stride = std::abs(layout.strides[axis]);
      levels_.push_back(
          {axis, stride, reach, divisor,
           used_only ? used_runs(side, axis) : std::vector<Run>{{0, layout.shape[axis], 0}}});
      reach += stride * (layout.shape[axis] - 1);
      divisor = std::gcd(divisor, stride);
    }
    for (int axis = 0; axis < layout.shape.size(); ++axis) {
      index_.push_back(used_runs(side, axis)[0].first);
    }
  }

  Occupants at(std::int64_t offset) {
    descend(levels_.size(), offset);
    std::ranges::stable_sort(found_, {}, &Occupant::transform);
    return {found_, false, found_.empty() && budget_ < 0};
  }

 private:
  struct Level {
    std::int64_t axis;
    std::int64_t stride;
    /// The faster axes add at most `reach_below`, and a multiple of `divisor_below`.
    std::int64_t reach_below;
    std::int64_t divisor_below;
    std::vector<Run> runs;
  };

  void descend(std::size_t depth, std::int64_t rest) {
    if (depth == 0) {
      if (rest == 0) record();
      return;
    }
    const Level& level = levels_[depth - 1];
    const std::int64_t common = std::gcd(level.stride, level.divisor_below);
    if (common == 0 ? rest != 0 : rest % common != 0) return;
    const std::int64_t last = side_.layout().shape[level.axis] - 1;
    // The steps up from the lowest address that leave a rest within the faster axes' reach.
    std::int64_t low = 0;
    std::int64_t high = last;
    if (level.stride > 0) {
      low = (std::max<std::int64_t>(rest - level.reach_below, 0) + level.stride - 1) / level.stride;
      high = std::min(last, rest / level.stride);
    }
    const bool reversed = side_.layout().strides[level.axis] < 0;
    for (const Run& run : level.runs) {
      const auto stop =
          std::min<std::int64_t>((reversed ? last - low : high) + 1, run.at + run.count);
      for (auto at = std::max<std::int64_t>(reversed ? last - high : low, run.at); at < stop;
           ++at) {
        if (found_.size() == limit_ || --budget_ < 0) return;
        index_[level.axis] = run.first + at - run.at;
        descend(depth - 1, rest - (reversed ? last - at : at) * level.stride);
      }
    }
  }

  void record() {
    Occupant& occupant = found_.emplace_back();
    for (int axis = 0; axis < index_.size(); ++axis) {
      if (!side_.problem.is_batch(axis)) {
        occupant.index.push_back(index_[axis]);
      } else {
        occupant.transform = occupant.transform * side_.problem.input.shape[axis] + index_[axis];
      }
    }
  }

  Side side_;
  std::size_t limit_;
  std::vector<Level> levels_;
  Dims index_;
  std::vector<Occupant> found_;
  int budget_ = 20'000;
};

}  // namespace

Occupants occupants_at(const Side& side, std::int64_t offset, std::size_t limit) {
  Occupants used = Search(side, true, limit).at(offset);
  if (!used.found.empty() || used.unknown) return used;
  const Occupants any = Search(side, false, 1).at(offset);
  return {{}, !any.found.empty(), any.unknown};
}

Dims fastest_first(const Layout& layout) {
  Dims axes;
  for (int axis = layout.shape.size() - 1; axis >= 0; --axis) {
    if (layout.shape[axis] > 1) axes.push_back(axis);
  }
  std::ranges::stable_sort(axes, {}, [&](auto axis) { return std::abs(layout.strides[axis]); });
  return axes;
}

}  // namespace tilefft::explaining
