#include "explain/figures.hpp"

#include <cstdlib>
#include <map>

#include "explain/occupancy.hpp"
#include "explain/selection.hpp"
#include "explain/words.hpp"
#include "problem/overlap.hpp"

namespace tilefft::explaining {
namespace {

constexpr std::size_t max_tiers = 4;
constexpr std::int64_t max_rows = 16;

std::int64_t digits(std::int64_t value) { return std::ssize(std::to_string(value)); }

/// How many cells of `width` characters fit beside the rows' labels.
std::int64_t room_for_columns(std::int64_t label_width, std::int64_t width) {
  return std::max<std::int64_t>(
      (page_width - label_width - 3) / (std::max<std::int64_t>(width, 3) + 1), 6);
}

Cell elided_cell() { return {Mark::elided, "..."}; }

class MemoryMap {
 public:
  explicit MemoryMap(const Side& side)
      : side_(side),
        layout_(side.layout()),
        axes_(fastest_first(layout_)),
        overlap_(self_overlap(layout_)),
        lowest_(layout_.lowest / size_of(layout_.dtype)) {
    for (const TransformAxis& axis : side.problem.axes) lengths_[axis.axis] = side.length(axis);
    // In place, the padding of the last real row belongs to the array too.
    const Problem& problem = side.problem;
    const std::int64_t end =
        problem.in_place ? std::max(problem.input.end, problem.output.end) : layout_.end;
    span_ = end / size_of(layout_.dtype) - lowest_;
  }

  Figure figure() const {
    const std::int64_t width = row_width();
    Selection columns(width, room(width));
    const std::int64_t row_count = (span_ + width - 1) / width;
    Selection rows(row_count, overlap_ == Overlap::none ? max_rows : max_rows / 2);
    for (std::int64_t i = 1; row_count == 1 && i < 4; ++i) columns.offer(i);
    for (const std::int64_t offset : landmarks()) {
      if (offset < 0 || offset >= span_) continue;
      columns.offer(offset % width);
      rows.offer(offset / width);
    }
    for (std::int64_t i = 1; i < (row_count == 1 ? 8 : 3); ++i) columns.offer(i);

    Grid grid;
    for (const std::int64_t column : columns.slots()) {
      grid.columns.push_back(column == Selection::elided ? "" : fmt::format("+{}", column));
    }
    const std::vector<std::int64_t> shown = rows.slots();
    for (std::size_t i = 0; i < shown.size(); ++i) {
      if (shown[i] == Selection::elided) {
        grid.rows.push_back({fmt::format("{} rows left out", shown[i + 1] - shown[i - 1] - 1), {}});
      } else {
        grid.rows.push_back(row_at(shown[i] * width, columns.slots()));
      }
    }
    return {caption(), grid};
  }

 private:
  std::int64_t stride(std::int64_t axis) const { return std::abs(layout_.strides[axis]); }

  std::int64_t room(std::int64_t row_width) const {
    Occupant last{transform_count(side_.problem) - 1, {}};
    for (const auto& [axis, length] : lengths_) last.index.push_back(length - 1);
    const std::int64_t width = std::ssize(cell_of(last, overlap_ != Overlap::none).label);
    return room_for_columns(std::max(digits(lowest_), digits(lowest_ + span_)),
                            std::max(width, 1 + digits(row_width)));
  }

  /// The second smallest stride, unless it would make very short rows, or cut up overlapping
  /// segments that fit on one.
  std::int64_t row_width() const {
    if (overlap_ != Overlap::none && span_ <= room(span_)) return span_;
    std::int64_t smallest = 0;
    for (const std::int64_t axis : axes_) {
      if (smallest == 0) smallest = stride(axis);
      if (stride(axis) > std::max<std::int64_t>(smallest, 3)) return stride(axis);
    }
    return span_;
  }

  /// Where the pattern changes, the most telling first.
  std::vector<std::int64_t> landmarks() const {
    std::vector<std::int64_t> marks{span_ - 1, -lowest_};
    std::int64_t reach = 0;
    for (const std::int64_t axis : axes_) {
      reach += stride(axis) * (layout_.shape[axis] - 1);
      marks.insert(marks.end(), {reach, reach + 1, stride(axis)});
    }
    for (const TransformAxis& axis : side_.problem.axes) {
      const Arc& arc = side_.arc(axis);
      for (const Run& run : {arc.head, arc.wrapped}) {
        for (const std::int64_t at : {run.at + run.count - 1, run.at + run.count, run.at}) {
          marks.push_back(at * layout_.strides[axis.axis] - lowest_);
        }
      }
    }
    for (std::size_t i = 1; i < static_cast<std::size_t>(axes_.size()); ++i) {
      marks.push_back(stride(axes_[i]) + stride(axes_[i - 1]));
    }
    for (const std::int64_t axis : axes_) {
      marks.push_back(stride(axis) * (layout_.shape[axis] - 1));
    }
    for (int i = 0; i < std::min(axes_.size(), 2); ++i) marks.push_back(2 * stride(axes_[i]));
    return marks;
  }

  Cell cell_of(const Occupant& occupant, bool shared) const {
    Dims index = occupant.index;
    if (index.size() > 3) {
      std::int64_t flat = 0;
      const std::int64_t* next = index.begin();
      for (const auto& [axis, length] : lengths_) flat = flat * length + *next++;
      index = {flat};
    }
    const std::string name = transform_name(side_.problem, occupant.transform);
    const bool is_sum = !side_.is_input && !side_.problem.reduced.empty();
    return {Mark::element,
            fmt::format("{}{}{}{}{}", name, name.size() > 1 ? ":" : "", fmt::join(index, ","),
                        is_sum ? "+" : "", shared ? "*" : ""),
            occupant.transform, shared};
  }

  GridRow row_at(std::int64_t start, const std::vector<std::int64_t>& columns) const {
    GridRow row{std::to_string(lowest_ + start), {}};
    const auto cell = [&](std::size_t tier, std::size_t column) -> Cell& {
      if (tier >= row.tiers.size()) row.tiers.resize(tier + 1, std::vector<Cell>(columns.size()));
      return row.tiers[tier][column];
    };
    // Each line of a transform keeps its tier, so that overlapping segments read as bars.
    std::map<std::vector<std::int64_t>, std::size_t> tier_of;
    for (std::size_t i = 0; i < columns.size() && start + columns[i] < span_; ++i) {
      if (columns[i] == Selection::elided) continue;
      Occupants here = occupants_at(side_, start + columns[i], max_tiers + 1);
      if (here.found.empty()) {
        cell(0, i) = here.unknown   ? Cell{Mark::unknown, "?"}
                     : here.dropped ? Cell{Mark::dropped, "x"}
                                    : Cell{Mark::gap, "."};
      } else if (here.found.size() > max_tiers) {
        here.found.resize(max_tiers - 1);
        cell(max_tiers - 1, i) = {Mark::more, "etc", 0, true};
      }
      for (const Occupant& occupant : here.found) {
        std::vector line(occupant.index.begin(), occupant.index.end());
        line.back() = occupant.transform;
        std::size_t& tier = tier_of[line];
        while (cell(tier, i).mark != Mark::blank) tier = (tier + 1) % max_tiers;
        cell(tier, i) = cell_of(occupant, here.found.size() > 1);
      }
    }
    for (std::vector<Cell>& tier : row.tiers) {
      for (std::size_t i = 1; i + 1 < columns.size(); ++i) {
        const bool is_bridge = tier[i + 1].mark != Mark::blank &&
                               (tier[i - 1].mark != Mark::blank || &tier == row.tiers.data());
        if (columns[i] == Selection::elided && is_bridge) tier[i] = elided_cell();
      }
    }
    return row;
  }

  std::string caption() const {
    std::vector<std::string> within;
    std::vector<std::string> between;
    for (int axis = 0; axis < layout_.shape.size(); ++axis) {
      if (layout_.shape[axis] == 1) continue;
      (lengths_.contains(axis) ? within : between)
          .push_back(fmt::format("{} on axis {}", layout_.strides[axis], axis));
    }
    std::string text;
    if (!within.empty()) text += fmt::format("Within a transform, step {}. ", listed(within));
    if (!between.empty()) text += fmt::format("To the next transform, step {}. ", listed(between));
    text += "It spans " + counted(span_, "cell");
    if (overlap_ == Overlap::found) return text + ", and some are shared.";
    if (overlap_ == Overlap::undecided) return text + ", and some may be shared.";
    const std::int64_t gaps = span_ - layout_.elements;
    return text + (gaps == 0 ? ", with no gaps." : fmt::format(", {} of them in gaps.", gaps));
  }

  Side side_;
  const Layout& layout_;
  Dims axes_;
  Overlap overlap_;
  /// In elements.
  std::int64_t lowest_;
  std::int64_t span_ = 0;
  /// Of each transformed axis.
  std::map<int, std::int64_t> lengths_;
};

Figure strip_of(const Side& side, const TransformAxis& axis) {
  const Arc& arc = side.arc(axis);
  const std::int64_t length = side.length(axis);
  Selection indices(length, room_for_columns(6, digits(length) + 2));
  for (const std::int64_t edge : {arc.index_end(), arc.head.first, arc.wrapped.count}) {
    indices.offer(edge - 1);
    indices.offer(edge);
  }
  indices.offer(1);
  Grid grid{{}, {{fmt::format("axis {}", axis.axis), {{}}}}};
  for (const std::int64_t index : indices.slots()) {
    grid.columns.push_back(index == Selection::elided ? "" : std::to_string(index));
    grid.rows[0].tiers[0].push_back(
        index == Selection::elided ? elided_cell()
        : arc.contains(index)      ? Cell{Mark::stored, fmt::format("[{}]", arc.position(index))}
        : side.is_input            ? Cell{Mark::zero, "0"}
                                   : Cell{Mark::cropped, "-"});
  }
  const std::int64_t absent = length - arc.count();
  if (absent == 0) return {fmt::format("The indices of axis {} are rotated:", axis.axis), grid};
  return {side.is_input
              ? fmt::format("Axis {} is padded from {} to {}:", axis.axis, arc.count(), length)
              : fmt::format("Axis {} is cropped from {} to {}:", axis.axis, length, arc.count()),
          grid};
}

}  // namespace

std::string transform_name(const Problem& problem, std::int64_t transform) {
  if (transform_count(problem) > 26) return fmt::format("#{}", transform);
  return {static_cast<char>('A' + transform)};
}

std::vector<Figure> figures_of(const Side& side) {
  const bool is_empty = side.layout().elements == 0;
  std::vector<Figure> figures{is_empty ? Figure{"It has no elements.", {}}
                                       : MemoryMap(side).figure()};
  for (const TransformAxis& axis : side.problem.axes) {
    const std::int64_t dropped = side.layout().shape[axis.axis] - side.arc(axis).count();
    if (dropped > 0) {
      figures[0].caption += fmt::format(" Axis {} drops {} of its {} values.", axis.axis, dropped,
                                        side.layout().shape[axis.axis]);
    }
    if (!side.is_whole(axis)) figures.push_back(strip_of(side, axis));
  }
  return figures;
}

}  // namespace tilefft::explaining
