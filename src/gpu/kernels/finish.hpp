// The end of a pass whose lines are frames (see line/frames.hpp). Its store leaves the results in
// shared memory, and the block then makes the output from there. So no frame reaches memory.
//
// For an overlap, each frame owns the samples of its first hop, and adds to them what the frames
// before it have there. Those are the block's earlier lines: neighbouring blocks share a halo of
// them. Each sample is written once, by one thread, so the order of its sum is fixed.
#pragma once

#include "gpu/kernels/line_group.hpp"

namespace tilefft::kernels {

template <class Group>
TILEFFT_INLINE auto* kept_line(const Group& group, int line) {
  constexpr int pitch = Group::Site::kernel.kept_pitch();
  return reinterpret_cast<typename Group::Site::Real*>(group.shared) + line * pitch;
}

/// A writer that runs the steps, and keeps the results on chip.
template <class Group, class Writer>
struct KeptLine {
  using Complex = typename Group::Complex;

  Writer line;
  typename Group::Site::Real* kept;

  TILEFFT_INLINE Complex prepare(int k, const Complex& value) const {
    return line.prepare(k, value);
  }
  TILEFFT_INLINE void write(int k, const Complex& value) const {
    constexpr LineSide sink = Group::Site::kernel.form.sink;
    if constexpr (sink.real && sink.packing != Packing::pairs) {
      kept[k] = value.re;
    } else {
      reinterpret_cast<Complex*>(kept)[k] = value;
    }
  }
};

/// Neighbouring threads take one band of neighbouring frames, and so the same weights. Where there
/// are many frames a thread takes several, and loads each weight once for all of them.
template <class Group>
TILEFFT_INLINE void sum_bands(const Group& group) {
  using Real = typename Group::Site::Real;
  constexpr int first_bin = Group::Site::kernel.form.sink.arc.head.first;
  constexpr int each = Group::Site::kernel.band_frames();
  constexpr int team = Group::lines / each;
  constexpr int teams = Group::FirstFft::thread_count / team;
  const auto& arguments = group.site.arguments();
  const Banding& numbers = arguments.finish.banding;
  const int line = group.block.thread() % team;
  if (group.block.thread() >= teams * team) return;
  const auto* ranges = reinterpret_cast<const BandRange*>(arguments.bases[Operand::second]);
  for (int band = group.block.thread() / team; band < numbers.bands; band += teams) {
    const BandRange range = ranges[band];
    Real sums[each] = {};
    for (int k = range.first; k < range.end; ++k) {
      const Real weight = numbers.weight<Real>(arguments.bases[Operand::filter], band, k);
      TILEFFT_UNROLL
      for (int i = 0; i < each; ++i)
        sums[i] += weight * kept_line(group, line + i * team)[first_bin + k];
    }
    char* results = arguments.bases[Operand::sink] + band * numbers.stride;
    TILEFFT_UNROLL
    for (int i = 0; i < each; ++i) {
      if (group.site.has_line(line + i * team))
        *reinterpret_cast<Real*>(results + group.shared_places()[line + i * team][Operand::sink]) =
            numbers.finished(sums[i]);
    }
  }
}

template <class Group>
class Overlapper {
  using Real = typename Group::Site::Real;

  static constexpr int hop = Group::Site::kernel.form.finish.hop;
  static constexpr int halo = Group::Site::halo;
  static constexpr int segment = Group::Site::kernel.form.sink.arc.count();
  static constexpr int first_index = Group::Site::kernel.form.sink.arc.head.first;
  static constexpr int parts = Group::Site::kernel.form.sink.real ? 1 : 2;
  static constexpr int threads = Group::FirstFft::thread_count;

 public:
  TILEFFT_INLINE explicit Overlapper(const Group& group)
      : group_(group), numbers_(group.site.arguments().finish.overlapping) {}

  TILEFFT_INLINE void run() const {
    const int thread = group_.block.thread();
    const int first = group_.site.is_first() ? 0 : halo;
    const int count = group_.site.line_count();
    if (is_inside_a_signal()) return write_inside();
    for (int i = first * hop + thread; i < count * hop; i += threads)
      write(static_cast<unsigned>(i) / hop, static_cast<int>(static_cast<unsigned>(i) % hop));
    // A signal's first and last frames also own all that lies beyond them.
    for (int line = first; line < count; ++line) {
      const long_index frame = frame_of(line);
      for (long_index i = numbers_.first_position() + thread; frame == 0 && i < 0; i += threads)
        write(line, i);
      const long_index end =
          frame + 1 == numbers_.frames ? numbers_.end_position() - frame * hop : 0;
      for (long_index i = hop + thread; i < end; i += threads) write(line, i);
    }
  }

 private:
  TILEFFT_INLINE int frame_of(int line) const {
    return static_cast<int>(group_.shared_places()[line][Operand::start]);
  }

  /// Whether the block has all its frames from one signal, and all their samples are in that.
  TILEFFT_INLINE bool is_inside_a_signal() const {
    const long_index first = frame_of(0);
    const long_index end = first + Group::lines;
    return first > 0 && end < numbers_.frames && (first + halo) * hop >= numbers_.before &&
           end * hop <= numbers_.before + numbers_.length;
  }

  /// A thread keeps to one place in the hop, where the sum of the window's squares stays the same.
  TILEFFT_INLINE void write_inside() const {
    constexpr int team = hop < threads ? hop : threads;
    constexpr int teams = threads / team;
    const auto& bases = group_.site.arguments().bases;
    const int thread = group_.block.thread();
    if (thread >= teams * team) return;
    char* start = bases[Operand::sink] + group_.shared_places()[0][Operand::sink] -
                  numbers_.before * numbers_.stride;
    for (int offset = thread % team; offset < hop; offset += team) {
      const Real gain = sum_at(halo, offset, halo).gain();
      TILEFFT_UNROLL
      for (int turn = 0; turn < (Group::lines - halo + teams - 1) / teams; ++turn) {
        const int line = halo + turn * teams + thread / team;
        if (line >= Group::lines) break;
        OverlapSum<Real>::write(scaled(sum_at(line, offset, halo).sum, gain),
                                start + (line * hop + offset) * numbers_.stride, parts);
      }
    }
  }

  /// Of the sample that lies `offset` after the start of the line's frame, which is number `frame`.
  template <class Offset>
  TILEFFT_INLINE OverlapSum<Real> sum_at(int line, Offset offset, int frame) const {
    OverlapSum<Real> sum;
    TILEFFT_UNROLL
    for (int back = halo; back >= 0; --back) {
      const Offset index = offset + back * hop;
      if (back > frame || offset < 0 || index >= segment) continue;
      const Real* value = kept_line(group_, line - back) + (first_index + index) * parts;
      sum.add({value[0], parts == 2 ? value[parts - 1] : 0}, numbers_,
              group_.site.arguments().bases[Operand::filter], index);
    }
    return sum;
  }

  template <class Offset>
  TILEFFT_INLINE void write(int line, Offset offset) const {
    const auto& bases = group_.site.arguments().bases;
    const auto& place = group_.shared_places()[line];
    const int frame = frame_of(line);
    constexpr int bytes = parts * sizeof(Real);
    const long_index start = long_index{frame} * hop;
    char* signal = bases[Operand::sink] + place[Operand::sink] - start * numbers_.stride;
    char* edges = bases[Operand::second] + (place[Operand::start] >> 32) *
                                               (numbers_.kept_before + numbers_.kept_after) * bytes;
    sum_at(line, offset, frame)
        .write(numbers_.address(start + offset, signal, edges, bytes), parts);
  }

  const Group& group_;
  const Overlapping& numbers_;
};

template <class Group>
TILEFFT_INLINE void finish_lines([[maybe_unused]] const Group& group) {
  constexpr Finish::Kind kind = Group::Site::kernel.form.finish.kind;
  if constexpr (kind != Finish::Kind::none) group.block.sync();
  if constexpr (kind == Finish::Kind::bands) sum_bands(group);
  if constexpr (kind == Finish::Kind::overlap) Overlapper<Group>(group).run();
}

}  // namespace tilefft::kernels
