// Where a block's lines are: in global memory, in its brick, or across its cluster's shares.
// gpu/kernels/pass_kernel.hpp explains bricks and clusters.
//
// `Spec::kernel` is the `PassKernel`. Besides `thread()` and `sync()`, a `Block` has
// `shuffle_xor(value, mask)` to swap with another thread of the warp, `any(is_true, in_warp)` for a
// vote of the warp or the whole block, `cluster_sync()`, `prefetch`, and `load_peer(address, rank)`
// to read a place in another block's shared memory.
#pragma once

#include "gpu/kernels/pass_kernel.hpp"
#include "line/access.hpp"
#include "line/mapping.hpp"

namespace tilefft::kernels {

template <bool First, class A, class B>
struct Choice {
  using type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using type = B;
};

template <class Spec>
using RealOf = typename Choice<Spec::kernel.compute == Scalar::float64, double, float>::type;

template <class Spec, class Real = RealOf<Spec>>
using ArgumentsOf =
    typename Choice<Spec::kernel.sums(), SumArguments<Real>,
                    typename Choice<Spec::kernel.finishes(), FinishArguments<Real>,
                                    typename Choice<Spec::kernel.wide, WideArguments<Real>,
                                                    NarrowArguments<Real>>::type>::type>::type;

/// A line that crosses the shares of a cluster.
template <class Real, class Block, unsigned Share>
struct ClusterMemory {
  const Block& block;
  const char* first;
  int stride;

  TILEFFT_INLINE static tile::complex<Real> prepare(long_index /*position*/,
                                                    const tile::complex<Real>& value) {
    return value;
  }

  TILEFFT_INLINE tile::complex<Real> fetch(long_index position) const {
    const auto at = static_cast<unsigned>(position);
    return block.load_peer(
        reinterpret_cast<const tile::complex<Real>*>(first + at % Share * stride), at / Share);
  }
};

TILEFFT_INLINE constexpr bool is_involved(const LineSide& side) {
  return side.is_stepped() || side.map.is_used();
}

/// Each thread's first point of its line is below this.
template <class Distribution>
inline constexpr int first_points = Distribution::calculate_index(Distribution::thread_count -
                                                                  1)[1] +
                                    1;

/// The items that a grid, or its blocks for one slice, take.
struct Slice {
  long_index first;
  long_index end;
  /// From where the batch has them to their slot in a ring, in bytes.
  long_index source_shift = 0;
  long_index sink_shift = 0;
};

/// What one block of the grid is given. `Callbacks` has the members `load` and `store`.
template <class Spec, class Block, class Callbacks>
struct BlockContext {
  const Block& block;
  unsigned index;
  const ArgumentsOf<Spec>& arguments;
  const Callbacks& callbacks;
  void* shared;
  /// In a relay, `index` counts within a slice.
  Slice slice{0, arguments.batch.count};
};

/// Where one group of lines of axis `Axis` comes from and goes to.
template <class Spec, int Axis, class Block, class Callbacks>
class LineSite {
  static constexpr bool reads_chip = Axis > 0;
  static constexpr bool writes_chip = Axis + 1 < Spec::kernel.lines.size;
  static constexpr int cluster = Spec::kernel.cluster;
  static constexpr int items = Spec::kernel.items;
  static constexpr int item_lines = Spec::kernel.item_lines(Axis);
  static constexpr int block_lines = Spec::kernel.block_lines(Axis);
  static constexpr int value_bytes = Spec::kernel.complex_bytes();

 public:
  using Real = RealOf<Spec>;
  using Complex = tile::complex<Real>;
  using Place = typename ArgumentsOf<Spec>::Offsets;

  static constexpr LineKernel kernel = Spec::kernel.lines[Axis];
  static constexpr int turns = Spec::kernel.turns(Axis);
  /// The block's first lines, which the block before it has too.
  static constexpr int halo = kernel.form.halo();

  TILEFFT_INLINE LineSite(const BlockContext<Spec, Block, Callbacks>& context, int turn)
      : context_(context),
        first_item_(context.slice.first + long_index{context.index / cluster} * (items - halo)),
        first_line_(static_cast<int>(context.index % cluster) * block_lines),
        turn_line_(turn * lines) {
    const long_index items_left = context.slice.end - first_item_;
    if (items > 1 && items_left < items) count_ = static_cast<int>(items_left) * item_lines;
    if (cluster * block_lines > item_lines && cluster > 1 &&
        item_lines - first_line_ < block_lines) {
      count_ = item_lines - first_line_;
    }
  }

  TILEFFT_INLINE Complex* shared() const { return static_cast<Complex*>(context_.shared); }
  TILEFFT_INLINE const Complex* table() const { return context_.arguments.table; }

  TILEFFT_INLINE const ArgumentsOf<Spec>& arguments() const { return context_.arguments; }

  /// Of the block.
  TILEFFT_INLINE bool is_first() const { return context_.index == 0; }
  TILEFFT_INLINE int line_count() const { return count_; }
  TILEFFT_INLINE bool has_line(int line) const { return turn_line_ + line < count_; }

  /// Lines that do not exist repeat the last, so that loads need no test.
  TILEFFT_INLINE Place locate(int line) const {
    const unsigned in_block = has_line(line) ? turn_line_ + line : count_ - 1;
    const unsigned item = items > 1 ? in_block / item_lines : 0;
    const unsigned in_item = first_line_ + (items > 1 ? in_block % item_lines : in_block);
    Place place = context_.arguments.batch.offsets_of(first_item_ + item);
    place.at[Operand::source] += context_.slice.source_shift;
    place.at[Operand::sink] += context_.slice.sink_shift;
    // In a cluster the earlier axes address their own share, and the last the whole brick.
    const unsigned on_chip = writes_chip ? in_item - first_line_ : in_item;
    int chip = static_cast<int>(item) * chip_stride<max_pass_axes>;
    tile::static_for<cross_count>([&](auto i) {
      constexpr CrossAxis axis = kernel.cross[decltype(i)::value];
      constexpr unsigned below = decltype(i)::value == 0 ? 1 : kernel.cross[0].length;
      constexpr bool slowest = decltype(i)::value + 1 == cross_count;
      constexpr unsigned length = axis.length;
      const auto index = [](unsigned n) {
        return static_cast<int>(slowest ? n / below : n % length);
      };
      place = place.plus(index(in_item), context_.arguments.strides[axis.slot]);
      chip += index(on_chip) * chip_stride<axis.slot>;
    });
    if (reads_chip) place.at[Operand::source] = chip;
    if (writes_chip) place.at[Operand::sink] = chip;
    return bounded(place);
  }

  TILEFFT_INLINE Place bounded(const Place& place) const {
    constexpr Bounds source = kernel.form.source.chain.bounds;
    constexpr Bounds sink = kernel.form.sink.chain.bounds;
    if constexpr (source.count + sink.count > 0) {
      return with_ranges(place, source, sink, context_.arguments);
    } else {
      return place;
    }
  }

  template <int Source = Operand::source>
  TILEFFT_INLINE auto reader(const LineForm& form, const Place& place, const Complex* roots) const {
    if constexpr (is_involved(kernel.form.source)) {
      return SteppedLine<Source>{*this, place, roots};
    } else {
      return line_reader<Source>(form, place, roots);
    }
  }

  TILEFFT_INLINE auto writer(const LineForm& form, const Place& place) const {
    if constexpr (is_involved(kernel.form.sink)) {
      return SteppedLine<Operand::sink>{*this, place, nullptr};
    } else {
      return line_writer(form, place);
    }
  }

  /// The same for the points that this thread holds in `Distribution`. On the mapped side of a
  /// four-step line, the thread's first point moves into `start`, and the others are constants.
  template <int Side, class Distribution>
  TILEFFT_INLINE auto own_points(const LineForm& form, Place place, const Complex* roots) const {
    constexpr LineSide side = Side == Operand::sink ? kernel.form.sink : kernel.form.source;
    if constexpr (side.map.step > 1) {
      constexpr long_index step = side.map.step * (side.packing == Packing::pairs ? 2 : 1);
      const int first = Distribution::calculate_index(context_.block.thread())[1];
      place.at[Operand::start] += step * first;
      return SteppedLine<Side, step * first_points<Distribution>>{*this, place, roots, first};
    } else if constexpr (Side == Operand::sink) {
      return writer(form, place);
    } else {
      return reader(form, place, roots);
    }
  }

  TILEFFT_INLINE LineFilter<Real> filter(const LineForm& form, const Place& place,
                                         const Complex* roots) const {
    // A chirp's spectrum is packed, and a constant stride costs no address arithmetic. It also lets
    // the compiler start the loads early, for which the longest lines have no registers.
    constexpr bool of_chirp =
        kernel.form.source.is_twiddled() && kernel.form.filter_map.step == 0 &&
        (Spec::kernel.compute == Scalar::float64 || kernel.form.length < 8192);
    return {form, context_.arguments.bases[Operand::filter] + place[Operand::filter],
            of_chirp ? value_bytes : strides()[Operand::filter], roots, place[Operand::start]};
  }

  /// An axis that takes all its lines at once reuses the brick's memory, so in a cluster it must
  /// wait until no other block is reading that.
  TILEFFT_INLINE void after_loads() const {
    if constexpr (cluster > 1 && !writes_chip && turns == 1) context_.block.cluster_sync();
  }

  /// The same holds, within the block, for writing the brick or the results that are to be
  /// finished.
  TILEFFT_INLINE void before_stores() const {
    if constexpr (writes_chip || kernel.form.finish.is_used()) context_.block.sync();
  }

  /// The barrier after the axis's last group. No block may leave while another reads its share.
  TILEFFT_INLINE static void finish(const Block& block) {
    if constexpr (cluster > 1 && (writes_chip ? Axis + 2 == axis_count : turns > 1)) {
      block.cluster_sync();
    } else if constexpr (writes_chip) {
      block.sync();
    }
  }

 private:
  static constexpr int axis_count = Spec::kernel.lines.size;
  static constexpr int lines = kernel.lines();
  static constexpr int slot = kernel.slot;
  static constexpr int cross_count = kernel.cross.size;
  template <int Slot>
  static constexpr int chip_stride = Spec::kernel.chip_strides[Slot] * value_bytes;

  TILEFFT_INLINE const Place& strides() const { return context_.arguments.strides[slot]; }

  /// A reader or a writer that is made anew for each element, so that its steps fold before they
  /// are unrolled. Plain lines gain no time by that, and lose the stepping of addresses by
  /// additions.
  template <int Side, long_index StartEnd = 0>
  struct SteppedLine {
    const LineSite& site;
    Place place;
    const Complex* roots;
    /// The point that `place` starts at.
    int first = 0;

    TILEFFT_INLINE Complex operator()(int k) const { return finish(k, fetch(k)); }
    template <class Index>
    TILEFFT_FOLD_FIRST Complex fetch(Index k) const {
      constexpr LineForm form = kernel.form;
      return site.template line_reader<Side>(form, place, roots, StartEnd).fetch(k - first);
    }
    TILEFFT_FOLD_FIRST Complex finish(int k, Complex fetched) const {
      constexpr LineForm form = kernel.form;
      return site.template line_reader<Side>(form, place, roots, StartEnd)
          .finish(k - first, fetched);
    }
    TILEFFT_FOLD_FIRST Complex prepare(int k, Complex result) const {
      constexpr LineForm form = kernel.form;
      return site.line_writer(form, place, StartEnd).prepare(k - first, result);
    }
    TILEFFT_FOLD_FIRST void write(int k, Complex value) const {
      constexpr LineForm form = kernel.form;
      site.line_writer(form, place, StartEnd).write(k - first, value);
    }
  };

  template <int Source>
  TILEFFT_INLINE auto line_reader(const LineForm& form, const Place& place, const Complex* roots,
                                  long_index start_end = 0) const {
    const auto line = mapped<Source>(form, place, start_end);
    return LineReader<Real, tile::detail::remove_cvref_t<decltype(line)>>{
        form, line, context_.arguments.factors, roots};
  }

  TILEFFT_INLINE auto line_writer(const LineForm& form, const Place& place,
                                  long_index start_end = 0) const {
    const auto line = mapped<Operand::sink>(form, place, start_end);
    using Writer = LineWriter<Real, tile::detail::remove_cvref_t<decltype(line)>>;
    if constexpr (kernel.form.sum.used) {
      return Writer{form, line, context_.arguments.sum_factors};
    } else {
      return Writer{form, line, context_.arguments.factors};
    }
  }

  template <int Side>
  TILEFFT_INLINE auto mapped(const LineForm& form, const Place& place,
                             [[maybe_unused]] long_index start_end) const {
    constexpr bool is_source = Side != Operand::sink;
    if constexpr ((is_source ? kernel.form.source : kernel.form.sink).map.is_used()) {
      constexpr int roots_at = kernel.fold_roots_at();
      return make_mapped(form, is_source, memory<Side>(form, place), context_.arguments, place,
                         table() + roots_at, start_end);
    } else {
      return memory<Side>(form, place);
    }
  }

  template <int Side>
  TILEFFT_INLINE auto memory(const LineForm& form, const Place& place) const {
    constexpr bool is_source = Side != Operand::sink;
    const LineSide& side = is_source ? form.source : form.sink;
    const auto& arguments = context_.arguments;
    if constexpr (is_source ? reads_chip : writes_chip) {
      char* first = static_cast<char*>(context_.shared) + static_cast<int>(place[Side]);
      if constexpr (is_source && cluster > 1 && !writes_chip) {
        return ClusterMemory<Real, Block, Spec::kernel.share_length()>{context_.block, first,
                                                                       chip_stride<slot>};
      } else {
        return PlainMemory<Real>{side, first, chip_stride<slot>};
      }
    } else {
      const PlainMemory<Real> plain{side, arguments.bases[Side] + place[Side], strides()[Side]};
      if constexpr (!(is_source ? kernel.form.source : kernel.form.sink).is_stepped()) {
        return plain;
      } else if constexpr (is_source) {
        return make_stepped<KnownSide<kernel.form.source>>(plain, form, arguments, place, slot,
                                                           arguments.load, context_.callbacks.load);
      } else {
        return make_stepped<KnownSide<kernel.form.sink>>(plain, form, arguments, place, slot,
                                                         arguments.store, context_.callbacks.store);
      }
    }
  }

  const BlockContext<Spec, Block, Callbacks>& context_;
  long_index first_item_;
  /// The block's first line in its item, and the group's first line in the block.
  int first_line_;
  int turn_line_;
  /// The block's lines.
  int count_ = block_lines;
};

}  // namespace tilefft::kernels
