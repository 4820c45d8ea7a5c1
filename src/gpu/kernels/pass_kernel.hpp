// How a GPU block runs a pass: the template argument of the kernel.
//
// A pass of several axes keeps each item, a brick, in shared memory from one axis to the next. A
// brick too large for one block is dealt among a cluster, each block's share a range of the
// last axis: the earlier axes work within a share, and the last reads its lines from all of them.
//
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/arguments.hpp"
#include "tilefft/tile/fft_shape.hpp"

namespace tilefft {

/// A staged side goes through shared memory, so that the block can move its lines in the order of
/// memory. Short lines need that to fill whole cache lines.
struct Staging {
  bool used = false;
  /// How many lines lie side by side, element by element. It divides the block's lines.
  int interleave = 1;
  tile::shared_layout layout{};
  /// Each line starts where the last one ends, so all are one run of memory.
  bool dense = false;
};

/// The (line, index) of value `i` of a staged side, with lines of `count` values.
TILEFFT_INLINE constexpr tile::multi_index<2> staged_place(unsigned i, unsigned count,
                                                           unsigned interleave) {
  const unsigned row = i / interleave;
  // Exact while row * count fits 32 bits. The compiler's own division takes five times as long.
  const auto group = static_cast<unsigned>(row * (((1ULL << 32) + count - 1) / count) >> 32);
  return {static_cast<int>(group * interleave + i % interleave),
          static_cast<int>(row - group * count)};
}

/// One of the brick's other axes, along which the lines of an axis lie side by side.
struct CrossAxis {
  int slot = 0;
  int length = 1;
};

/// How a line's core is computed. The last two are convolutions, around `LineKernel::fft`.
enum class Method { butterflies, rader, bluestein };

/// What Rader's prime leaves of a length, as two radices (see gpu/kernels/rader_stages.hpp).
struct Cofactor {
  int first = 1;
  int second = 1;
  /// Whether the lines are.
  bool is_real = false;

  /// The results of the first radix that are used.
  TILEFFT_INLINE constexpr int kept() const { return is_real ? first / 2 + 1 : first; }
  TILEFFT_INLINE constexpr int short_lines() const { return kept() * second; }
};

/// The work of one axis, on `lines()` lines at a time.
struct LineKernel {
  LineForm form;
  /// As long as the core for butterflies, one shorter than its prime for Rader, and longer for
  /// Bluestein.
  tile::fft_shape fft;
  /// The second FFT of a convolution (see tile/fft_pair.hpp).
  tile::fft_shape second_fft{};
  Staging load{};
  Staging store{};
  /// Where results k and M - k meet, if they must.
  tile::shared_layout mirror{};

  /// Which of the pass's strides is along the line.
  int slot = 0;
  /// Fastest first. In a cluster, the axis that is shared out is the slowest.
  tile::list<CrossAxis, max_pass_axes - 1> cross{};
  /// Where its shared memory and its twiddles start, in complex values.
  int shared_at = 0;
  int table_at = 0;
  /// With several turns: each turn's loads are issued before the previous turn is transformed.
  bool loads_ahead = false;
  /// In a pass that sums: the next turn's lines are called into L2 meanwhile.
  bool prefetches = false;
  Method method = Method::butterflies;
  Cofactor cofactor{};

  TILEFFT_INLINE constexpr int lines() const { return fft.lines / cofactor.short_lines(); }

  TILEFFT_INLINE constexpr int fft_count() const {
    return (form.filtered ? 2 : 1) * (method == Method::butterflies ? 1 : 2);
  }
  TILEFFT_INLINE constexpr const tile::fft_shape& last_fft() const {
    return fft_count() > 1 ? second_fft : fft;
  }

  /// Whether its threads take another order between its two FFTs, to suit the filter's strides.
  TILEFFT_INLINE constexpr bool follows_filter() const {
    const int last = fft.stages.size - 1;
    return fft.stages[last].order != last_fft().stages[last].order;
  }

  TILEFFT_INLINE constexpr bool uses_mirror() const {
    if (form.sum.used) return form.sum.twins && !form.sum.quadratic;
    return form.filtered ? form.halves() : form.sink.packing == Packing::folded && !store.used;
  }

  /// A kernel that finishes its lines keeps their results in shared memory, this many reals apart.
  /// That spreads neighbouring lines over the banks.
  TILEFFT_INLINE constexpr int kept_pitch() const {
    const auto core = static_cast<int>(form.core_length());
    return form.sink.real && form.sink.packing != Packing::pairs ? (core + 1) | 1 : 2 * (core | 1);
  }
  TILEFFT_INLINE constexpr int kept_values() const {
    return form.finish.is_used() ? (fft.lines * kept_pitch() + 1) / 2 : 0;
  }

  /// How many frames a thread sums each of its bands for.
  TILEFFT_INLINE constexpr int band_frames() const {
    return fft.lines % 16 == 0 ? 4 : (fft.lines % 8 == 0 ? 2 : 1);
  }

  /// The complex values of shared memory that it needs.
  TILEFFT_INLINE constexpr int shared_values() const {
    const tile::encoding tile = stage_encoding(fft, 0, tile::stage_side::input);
    const auto staged = [&](const Staging& side) {
      if (method == Method::rader) return lines() * side.layout.strides[0];
      return side.used ? span_of(side.layout, tile) : 0;
    };
    const int sizes[] = {kept_values(),           shared_size(fft),
                         shared_size(second_fft), staged(load),
                         staged(store),           uses_mirror() ? span_of(mirror, tile) : 0};
    int most = 0;
    for (const int size : sizes) {
      if (size > most) most = size;
    }
    return most;
  }

  /// A thread of a staged side meets many lines, so their offsets are kept after those values.
  TILEFFT_INLINE constexpr bool shares_offsets() const {
    return ((load.used && !load.dense) || (store.used && !store.dense) || form.finish.is_used()) &&
           lines() > 1;
  }

  /// Whether a thread keeps its line's place. A twiddled part would find it up to five times, and
  /// has several batch axes to divide by. Other kernels would rather have the registers.
  TILEFFT_INLINE constexpr bool keeps_place() const {
    const int last = fft.stages.size - 1;
    const bool across = fft.stages[0].order == tile::thread_order::across_lines;
    const bool same_line =
        fft.lines == 1 ||
        (fft.stages[0].order == last_fft().stages[last].order &&
         (across || follows_filter() || fft.threads_per_line(0) == fft.threads_per_line(last)));
    return same_line && cross.size == 0 && method != Method::rader && form.is_twiddled();
  }

  /// How many of a line's first threads can add up their values by shuffles within a warp.
  TILEFFT_INLINE constexpr int shuffled_threads() const {
    const bool along = fft.stages[0].order == tile::thread_order::along_lines;
    return tile::detail::gcd(fft.threads_per_line(0),
                             along ? 32 : (32 % fft.lines == 0 ? 32 / fft.lines : 1));
  }

  /// The partial sums of this many accumulators are interleaved, so that a warp writes one run.
  TILEFFT_INLINE constexpr int interleaved_sums() const {
    const int last = fft.stages.size - 1;
    if (fft.stages[last].order == tile::thread_order::across_lines) return fft.lines;
    return tile::detail::gcd(fft.lines, 32 / tile::detail::gcd(32, fft.threads_per_line(last)));
  }

  /// A stage has one for each result of a butterfly but the first.
  TILEFFT_INLINE constexpr int cofactor_twiddles_at(int stage) const {
    const int prime = fft.length() + 1;
    return table_at + twiddle_count(fft) + twiddle_count(second_fft) + 2 * fft.length() +
           (stage > 0 ? (cofactor.first - 1) * cofactor.second * prime : 0) +
           (stage > 1 ? (cofactor.second - 1) * prime : 0);
  }

  /// Its table holds the twiddles of both FFTs, then what its method needs, then the line's roots.
  TILEFFT_INLINE constexpr int fold_roots_at() const {
    const int twiddles_end = table_at + twiddle_count(fft) + twiddle_count(second_fft);
    if (method == Method::butterflies) return twiddles_end;
    if (method == Method::rader) return cofactor_twiddles_at(2);
    const long_index inputs = form.core_inputs();
    const long_index results = form.core_results();
    return twiddles_end + fft.length() + static_cast<int>(inputs > results ? inputs : results);
  }
};

/// How much of an axis of `extent` each block holds when a cluster of `blocks` shares it out. It is
/// 0 if the last block would be left with nothing, and then no such cluster may be used.
TILEFFT_INLINE constexpr long_index cluster_share(long_index extent, int blocks) {
  const long_index share = (extent + blocks - 1) / blocks;
  return share * (blocks - 1) < extent ? share : 0;
}

/// Of a block that adds up partial sums.
inline constexpr int total_threads = 512;

struct PassKernel {
  Scalar compute = Scalar::float32;
  /// Whether it takes `WideArguments`.
  bool wide = false;
  tile::list<LineKernel, max_pass_axes> lines{};
  /// The items of a block, and the blocks of an item. One of the two is 1.
  int items = 1;
  int cluster = 1;
  /// A brick in shared memory: the strides by slot, and then from one item to the next.
  int chip_strides[max_pass_axes + 1] = {};
  /// The blocks that must fit on a multiprocessor together, which caps the registers.
  int resident_blocks = 1;

  TILEFFT_INLINE constexpr bool sums() const { return lines[0].form.sum.used; }
  /// Neighbouring threads total so many items, and each thread so many of its item's bins. The
  /// parts of a four-step line interleave in the sink, and have so many bins that finding an item
  /// counts.
  TILEFFT_INLINE constexpr int totalled_items() const {
    return lines[0].form.sink.map.is_used() ? 32 : 1;
  }
  TILEFFT_INLINE constexpr int totalled_bins() const { return totalled_items() > 1 ? 8 : 1; }
  TILEFFT_INLINE constexpr long_index totalled_runs() const {
    return (lines[0].form.sink.arc.count() + totalled_bins() - 1) / totalled_bins();
  }
  TILEFFT_INLINE constexpr bool finishes() const { return lines[0].form.finish.is_used(); }
  TILEFFT_INLINE constexpr int complex_bytes() const { return 2 * bytes_of(compute); }
  TILEFFT_INLINE constexpr int offsets_bytes() const {
    return 8 * (wide ? Operand::count : narrow_operands);
  }

  /// How much of the last axis one block's share holds.
  TILEFFT_INLINE constexpr int share_length() const {
    const long_index extent = lines[lines.size - 1].form.source.arc.extent();
    return static_cast<int>(cluster_share(extent, cluster));
  }

  /// The lines of axis `i` in one item.
  TILEFFT_INLINE constexpr int item_lines(int i) const {
    int count = 1;
    for (const CrossAxis& axis : lines[i].cross) count *= axis.length;
    return count;
  }

  /// The most lines of axis `i` that fall to one block.
  TILEFFT_INLINE constexpr int block_lines(int i) const {
    if (cluster == 1) return items * item_lines(i);
    if (i + 1 == lines.size) return (item_lines(i) + cluster - 1) / cluster;
    return item_lines(i) / lines[i].cross[lines[i].cross.size - 1].length * share_length();
  }

  TILEFFT_INLINE constexpr int turns(int i) const {
    return (block_lines(i) + lines[i].lines() - 1) / lines[i].lines();
  }

  TILEFFT_INLINE constexpr int chip_values() const { return items * chip_strides[max_pass_axes]; }

  TILEFFT_INLINE constexpr int thread_count() const {
    int most = 0;
    for (const LineKernel& line : lines) {
      if (line.fft.thread_count() > most) most = line.fft.thread_count();
    }
    return most;
  }

  TILEFFT_INLINE constexpr int shared_bytes() const {
    int most = chip_values() * complex_bytes();
    for (const LineKernel& line : lines) {
      const int bytes = (line.shared_at + line.shared_values()) * complex_bytes() +
                        (line.shares_offsets() ? line.lines() * offsets_bytes() : 0);
      if (bytes > most) most = bytes;
    }
    return most;
  }
};

}  // namespace tilefft
