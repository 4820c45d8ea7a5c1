// A few lines of a pass that lie at equal distances, and the walk that takes a batch in such runs.
#pragma once

#include "cpu/elements/elements.hpp"
#include "runtime/launch.hpp"
#include "support/interrupt.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {

/// How many lines a walk takes at a time.
struct Pace {
  long_index most;
  /// Up to so many more are taken rather than left alone at the end of a row.
  long_index spare = 0;
  /// Where that is a whole row, so many rows may come together.
  long_index rows = 1;

  long_index lines() const { return (most + spare) * rows; }
};

/// The axis of the batch to walk along. It is the fastest, unless its rows hold so few points that
/// each call would cost more than its work.
int axis_to_walk(const Batch& batch, long_index line_points);

/// The items in one step along an axis.
inline long_index items_before(const Batch& batch, int axis) {
  long_index items = 1;
  for (int faster = 0; faster < axis; ++faster) items *= batch.axes[faster].length;
  return items;
}

struct Lines {
  const Problem& problem;
  const Launch& launch;
  /// The launch's, or the terms of one of its sums.
  const Batch& batch = launch.pass.batch;
  const Offsets& origin = launch.origin;
  int axis = 0;

  /// Line i is item `item` + i `item_step`.
  long_index item = 0;
  long_index item_step = 1;
  long_index count = 0;
  /// Of `count` lines each, along the next axis.
  long_index rows = 1;
  Offsets first = origin;

  const Offsets& between() const { return batch.axes[axis].stride; }
  const Offsets& along() const { return launch.pass.slots[0].stride; }

  const Offsets& between_rows() const { return batch.axes[rows > 1 ? 1 : 0].stride; }
  long_index total() const { return rows * count; }

  /// It has a row for each of `count` lines, and a plane for each of the `rows`.
  Grid grid(int operand) const {
    return {base_of(operand) + first[operand], between()[operand], along()[operand],
            between_rows()[operand]};
  }
  /// The same for working space that has all the lines at equal distances.
  Grid in_planes(Grid own) const {
    own.plane = count * own.row;
    return own;
  }

  /// What `count` lines of a side take up from `start` on. Empty unless they, or their elements,
  /// are neighbours.
  Lookahead::Region region(int operand, const LineSide& side, const char* start,
                           long_index count) const;

  /// The filter of that many lines after these. Empty unless theirs are neighbours.
  Lookahead::Region next_of_filter(long_index lines, int real_bytes) const;

  /// Takes `items` in turn, and calls `visit(more)` with the count of those that are left of the
  /// row.
  template <class Visit>
  void walk(Span items, const Pace& pace, const Visit& visit) {
    const auto counted = [&](long_index left) {
      count_work(total() * launch.pass.legs[0].form.length);
      visit(left);
    };
    axis == 0 ? walk_rows(items, pace, counted) : walk_across_rows(items, pace, counted);
  }

 private:
  char* base_of(int operand) const {
    if (operand == Operand::source) return launch.source;
    if (operand == Operand::sink) return launch.sink;
    if (operand == Operand::second) return launch.second;
    return static_cast<char*>(const_cast<void*>(launch.steps.operands[operand]));
  }

  template <class Visit>
  void walk_rows(Span items, const Pace& pace, const Visit& visit) {
    const long_index row = batch.axes[0].length;
    for (item = items.first; item < items.end;) {
      // Rows that follow each other along the next axis are found without dividing.
      long_index column = item % row;
      long_index rows_left =
          batch.axes.size > 1 ? batch.axes[1].length - item / row % batch.axes[1].length : 1;
      for (Offsets start = origin.plus(1, batch.offsets_of(item - column));;) {
        first = column == 0 ? start : start.plus(column, between());
        for (long_index left = std::min<long_index>(items.end - item, row - column); left > 0;) {
          count = left <= pace.most + pace.spare ? left : pace.most;
          rows = pace.rows > 1 && count == row
                     ? std::min<long_index>({pace.rows, rows_left, (items.end - item) / row})
                     : 1;
          left -= count;
          visit(left);
          item += count * rows;
          if (left > 0) first = first.plus(count, between());
        }
        if ((rows_left -= rows) == 0 || item == items.end) break;
        column = 0;
        start = start.plus(rows, batch.axes[1].stride);
      }
    }
  }

  /// Items that do not make up a whole step along the axis come one by one.
  template <class Visit>
  void walk_across_rows(Span items, const Pace& pace, const Visit& visit) {
    item_step = items_before(batch, axis);
    const long_index row = batch.axes[axis].length;
    for (long_index next = items.first; next < items.end;) {
      const long_index steps =
          next % item_step == 0
              ? std::min<long_index>(row - next / item_step % row, (items.end - next) / item_step)
              : 0;
      const long_index runs = steps > 0 ? item_step : 1;
      count = steps <= pace.most + pace.spare ? std::max<long_index>(steps, 1) : pace.most;
      for (item = next; item < next + runs; ++item) {
        first = origin.plus(1, batch.offsets_of(item));
        visit(0);
      }
      next += count * runs;
    }
  }
};

}  // namespace tilefft::cpu_backend
