// One way to run a pass of one axis.
#pragma once

#include <string>

#include "cpu/fft/work.hpp"
#include "cpu/plan/line_task.hpp"
#include "runtime/launch.hpp"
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

  /// The launch's pass is the one that it was made for. Without `work.ahead` it looks ahead by
  /// itself.
  virtual void run(const Problem& problem, const Launch& launch, Span items,
                   const Work& work) const = 0;

  /// Runs a whole small pass that needs nothing but its two arrays, with no time spent on finding
  /// its lines. Null for any other.
  using Shortcut = void (*)(const PassRunner&, const char* source, char* sink, char* space);
  virtual Shortcut shortcut() const { return nullptr; }
  /// The same for a pass that is one call of one kernel.
  virtual Direct lone_line() const { return {}; }
};

/// Whether calling in the one's source also brings all of the other's sink.
inline bool writes_what_it_reads(const Launch& reader, const Launch& writer) {
  return reader.source == writer.sink && stored_arc(reader.pass.source_side()).count() >=
                                             stored_arc(writer.pass.sink_side()).count();
}

/// Whether lines that lie `between` apart are nearer to each other than their own elements are.
inline bool are_interleaved(const Pass& pass, const Offsets& between, int operand) {
  const LineSide& side = operand == Operand::source ? pass.source_side() : pass.sink_side();
  return !side.contiguous && between[operand] != 0 &&
         std::abs(between[operand]) < std::abs(pass.slots[0].stride[operand]);
}
/// On either side. A sum is written only once, so its sink does not count.
inline bool are_interleaved(const Pass& pass, const Offsets& between) {
  return are_interleaved(pass, between, Operand::source) ||
         (!pass.sum().used && are_interleaved(pass, between, Operand::sink));
}

}  // namespace tilefft::cpu_backend
