// Turns a problem into passes over memory: one per axis, and never a transpose.
//
// Between passes the data lives in the output wherever it fits, and otherwise in scratch, so the
// input is only read and nothing outside the output is written. A job that needs scratch runs in
// chunks of its batch, which bounds the scratch.
#pragma once

#include <array>
#include <vector>

#include "planner/line.hpp"
#include "problem/problem.hpp"

namespace tilefft {

enum class Buffer { input, output, scratch };

/// Something for each `Buffer`.
template <class T>
struct PerBuffer {
  std::array<T, 3> values{};

  T& operator[](Buffer buffer) { return values[static_cast<std::size_t>(buffer)]; }
  const T& operator[](Buffer buffer) const { return values[static_cast<std::size_t>(buffer)]; }
};

inline const char* name_of(Buffer buffer) {
  return PerBuffer<const char*>{{"input", "output", "scratch"}}[buffer];
}

/// Transforms one axis. It reads a whole line before writing any of it, so it can run in place.
struct Pass {
  int axis = 0;
  bool is_double = false;
  Buffer source = Buffer::input;
  Buffer sink = Buffer::output;
  /// `paired` assumes that the input and the output start at a multiple of a complex element.
  LineForm form;
  PassFactors factors;
  /// Along the line, in bytes.
  Offsets stride;
  Batch batch;

  std::int64_t complex_bytes() const { return is_double ? 16 : 8; }
  std::int64_t element_bytes(const LineSide& side) const {
    return side.real ? complex_bytes() / 2 : complex_bytes();
  }
  std::int64_t bytes_moved() const {
    return batch.count * (form.source.window.count() * element_bytes(form.source) +
                          form.sink.window.count() * element_bytes(form.sink));
  }
};

/// Passes that run on each of a set of equal chunks. Offsets are in bytes, with the input as
/// source and the output as sink.
struct Sweep {
  Offsets origin;
  Batch chunks;
  std::vector<Pass> passes;
};

struct Schedule {
  /// None for an empty batch, and a second one for a last, shorter chunk.
  std::vector<Sweep> sweeps;
  std::size_t scratch_bytes = 0;
  /// Set where a job planned in place uses its input as working space.
  bool writes_input = false;

  std::int64_t bytes_moved() const;
};

Schedule make_schedule(const Problem& problem);

/// Whether both pointers are multiples of a complex element, as `LineSide::paired` assumes.
inline bool is_paired(const Problem& problem, const void* input, const void* output) {
  const auto bits =
      reinterpret_cast<std::uintptr_t>(input) | reinterpret_cast<std::uintptr_t>(output);
  return bits % (problem.is_double() ? 16 : 8) == 0;
}

/// The pass for pointers that are not.
Pass without_pairing(Pass pass);

/// Calls `run(index, pass, source, sink)` for every pass of every chunk, in order. `index` counts
/// the passes of all sweeps.
template <class Run>
void for_each_pass(const Schedule& schedule, const PerBuffer<char*>& buffers, const Run& run) {
  std::size_t first = 0;
  for (const Sweep& sweep : schedule.sweeps) {
    for (long_index chunk = 0; chunk < sweep.chunks.count; ++chunk) {
      const Offsets offsets = sweep.chunks.offsets_of(chunk);
      PerBuffer<char*> at = buffers;
      at[Buffer::input] += sweep.origin.source + offsets.source;
      at[Buffer::output] += sweep.origin.sink + offsets.sink;
      std::size_t index = first;
      for (const Pass& pass : sweep.passes) {
        // Padding an empty axis leaves the passes before it with no lines.
        if (pass.batch.count > 0) run(index, pass, at[pass.source], at[pass.sink]);
        ++index;
      }
    }
    first += sweep.passes.size();
  }
}

}  // namespace tilefft
