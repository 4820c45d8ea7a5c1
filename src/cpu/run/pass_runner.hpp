// One way to run a pass of one axis.
#pragma once

#include <string>

#include "cpu/fft/line_fft.hpp"
#include "cpu/run/line_sides.hpp"
#include "runtime/arguments.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {

/// Threads do not each get more working space than this, if they can share a line.
inline constexpr std::ptrdiff_t largest_own_bytes = 8 << 20;

class PassRunner {
 public:
  PassRunner() = default;
  PassRunner(const PassRunner&) = delete;
  PassRunner& operator=(const PassRunner&) = delete;
  virtual ~PassRunner() = default;

  /// For all the threads.
  virtual std::ptrdiff_t work_bytes(int workers) const = 0;
  virtual std::string describe() const = 0;
  /// For one item, as `LineFft::vectors_stored`.
  virtual std::int64_t vectors_stored() const = 0;

  /// The launch's pass has the lines that the runner was made for, in any number. Without
  /// `work.ahead` the runner looks ahead by itself.
  virtual void run(const Problem& problem, const Launch& launch, Span items,
                   const Work& work) const = 0;

  /// Runs a whole small pass that needs nothing but its two arrays, with no time spent on finding
  /// its lines. Null for any other.
  using Shortcut = void (*)(const PassRunner&, const char* source, char* sink, char* space);
  virtual Shortcut shortcut() const { return nullptr; }
  /// The same for a pass that is one call of one kernel.
  virtual Direct lone_line() const { return {}; }
};

/// Consecutive items of a batch that lie along its fastest axis, or if not `in_row`, anywhere.
template <class Real>
struct Lines {
  const Problem& problem;
  const Launch& launch;
  /// Null if both sides are plain: they take long to fill in.
  const WideArguments<Real>* arguments;
  /// The launch's, or the terms of one of its sums.
  const Batch& batch = launch.pass.batch;
  const Offsets& origin = launch.origin;
  bool in_row = true;
  long_index item = 0;
  long_index count = 0;
  Offsets first = origin;

  bool fill(int width) const { return in_row && count >= width; }
  const Offsets& between() const { return batch.axes[0].stride; }
  const Offsets& along() const { return launch.pass.slots[0].stride; }
  Offsets place(long_index line) const {
    return in_row ? first.plus(line, between()) : origin.plus(1, batch.offsets_of(item + line));
  }
  /// Of the source, the sink or the second input.
  char* address(int operand, long_index line = 0) const {
    char* base = operand == Operand::source
                     ? launch.source
                     : (operand == Operand::sink ? launch.sink : launch.second);
    return base + (in_row ? first[operand] + line * between()[operand] : place(line)[operand]);
  }

  /// Takes `items` in turn, `most` at a time, and calls `visit(more)` with the count of those that
  /// are left of the row. Up to `spare` more are taken rather than left alone at its end.
  template <class Visit>
  void walk(Span items, long_index most, long_index spare, const Visit& visit) {
    const long_index row = in_row ? batch.axes[0].length : batch.count;
    const bool has_rows = in_row && batch.axes.size > 1;
    for (item = items.first; item < items.end;) {
      // Rows that follow each other along the next axis are found without dividing.
      long_index column = item % row;
      long_index rows = has_rows ? batch.axes[1].length - item / row % batch.axes[1].length : 1;
      for (Offsets start = origin.plus(1, batch.offsets_of(item - column));;) {
        first = column == 0 ? start : start.plus(column, between());
        for (long_index left = std::min<long_index>(items.end - item, row - column); left > 0;) {
          count = left <= most + spare ? left : most;
          left -= count;
          count_work(count * launch.pass.legs[0].form.length);
          visit(left);
          item += count;
          if (left > 0) first = first.plus(count, between());
        }
        if (--rows == 0 || item == items.end) break;
        column = 0;
        start = start.plus(1, batch.axes[1].stride);
      }
    }
  }
};

/// Calls `run(arguments)`, with null unless they are `needed`.
template <class Real, class Run>
void with_arguments_if(bool needed, const Problem& problem, const Launch& launch, const Run& run) {
  if (!needed) return run(nullptr);
  const WideArguments<Real> arguments = wide_arguments<Real>(problem, launch);
  run(&arguments);
}

/// Whether calling in the one's source also brings all of the other's sink.
inline bool writes_what_it_reads(const Launch& reader, const Launch& writer) {
  const LineSide& source = reader.pass.source_side();
  const LineSide& sink = writer.pass.sink_side();
  return reader.source == writer.sink && source.arc.count() >= sink.arc.count();
}

/// The part of a pass's factors that its core applies: what no fold or general side does.
template <class Real>
PassFactors<Real> core_factors(const Pass& pass, bool moves_source, bool moves_sink) {
  const LineForm& form = pass.legs[0].form;
  const PassFactors<Real> factors = narrowed<Real>(pass.factors);
  const bool reads = moves_source && !form.source.real && form.source.packing != Packing::folded;
  const bool writes = moves_sink && form.sink.packing != Packing::folded;
  return {reads ? factors.read_imaginary : 1, writes ? factors.write_real : 1,
          writes ? factors.write_imaginary : 1};
}

/// The core that follows the read or, with `second`, the filter.
template <class Real>
LineJob<Real> core_job(const LineForm& form, PassFactors<Real> factors, long_index lines,
                       bool second = false) {
  if (form.filtered) {
    factors = second ? PassFactors<Real>{1, factors.write_real, factors.write_imaginary}
                     : PassFactors<Real>{factors.read_imaginary};
  }
  const bool is_first = !second;
  const bool is_last = second || !form.filtered;
  // Of an arc of reals, the pairs that hold any.
  const auto end_of = [&](const LineSide& side, bool counts) {
    const bool is_core = side.packing == Packing::plain || side.packing == Packing::pairs;
    if (!counts || !is_core || side.map.is_used() || side.arc.count() == 0)
      return form.core_length();
    return side.packing == Packing::pairs ? (side.arc.index_end() + 1) / 2 : side.arc.index_end();
  };
  return {form.core_length(), factors, lines, end_of(form.source, is_first),
          end_of(form.sink, is_last)};
}

}  // namespace tilefft::cpu_backend
